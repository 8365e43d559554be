import { types } from "node:util";

const FRAME = /^ +at /;

/** Takes the probe's frames out of the stack of an error that has passed through it, since the program may print that. */
export function hideOwnFrames(error: unknown): void {
  if (!types.isNativeError(error) || typeof error.stack !== "string" || !error.stack.includes(__filename)) return;
  const lines = error.stack.split("\n").filter((line) => !(FRAME.test(line) && line.includes(__filename)));
  Reflect.set(error, "stack", lines.join("\n"));
}
