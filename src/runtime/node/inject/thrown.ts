import { inspect, types } from "node:util";

/** The text goes into a one-paragraph diagnosis. The program's own output has the whole error. */
const MAX_CHARACTERS = 2000;

/** A short account of whatever a program threw. */
export function describeThrown(thrown: unknown): string {
  const isError = types.isNativeError(thrown) || thrown instanceof Error;
  return (isError ? `${thrown.name}: ${thrown.message}` : inspect(thrown, { customInspect: false })).slice(
    0,
    MAX_CHARACTERS,
  );
}
