import { getSystemErrorMap } from "node:util";

/** An error's message. One from the system is given in its plain words, as "permission denied", without the path. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno, code } = error as NodeJS.ErrnoException;
  if (code === "EISDIR") return "it is a folder";
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? error.message;
}
