import { describeError } from "../common/errors";
import { printable } from "../common/printable";
import { redactionNotice } from "../recording/redaction/mark";

export const COULD_NOT_RUN = 2;

export function warn(...lines: string[]): void {
  console.error(`superstep: ${lines.map(printable).join("\n")}`);
}

export function reportRedacted(count: number): void {
  if (count > 0) warn(`${redactionNotice(count)} To keep secrets, use --keep-secrets.`);
}

/** Calls `then` when standard output can no longer be written. A reader that stops early, such as `head`, is no failure. */
export function whenOutputEnds(then: (failed: boolean) => void): void {
  process.stdout.on("error", () => {});
  process.stdout.once("error", (error: NodeJS.ErrnoException) => {
    const failed = error.code !== "EPIPE";
    if (failed) warn(`Cannot write the output: ${describeError(error)}.`);
    then(failed);
  });
}

/** For a command whose whole job is to print. */
export function exitWithOutput(): void {
  whenOutputEnds((failed) => process.exit(failed ? COULD_NOT_RUN : process.exitCode));
}
