// The errors that LangGraph throws to steer a run, which are not failures.
import { field, isObject } from "../values/reflect";

const nameOf = (error: unknown) => field(error, "name");

export function isInterrupt(error: unknown): boolean {
  return nameOf(error) === "GraphInterrupt" || nameOf(error) === "NodeInterrupt";
}

/** Thrown by `interrupt()`. A breakpoint's has no payload, and a `NodeInterrupt` takes no answer. */
export function isQuestion(error: unknown): boolean {
  return nameOf(error) === "GraphInterrupt" && interruptsOf(error).length > 0;
}

export function interruptsOf(error: unknown): object[] {
  const interrupts = field(error, "interrupts");
  return isInterrupt(error) && Array.isArray(interrupts) ? interrupts.filter(isObject) : [];
}

export function parentCommandOf(error: unknown): unknown {
  return nameOf(error) === "ParentCommand" ? field(error, "command") : undefined;
}

export function isFailure(error: unknown): boolean {
  return error !== undefined && !isInterrupt(error) && !parentCommandOf(error) && nameOf(error) !== "GraphDrained";
}

/** Whether `error` is what a task or run throws because `signal` was aborted. LangGraph's own says just "Abort". */
export function isAbortOf(signal: AbortSignal | undefined, error: unknown): boolean {
  if (!signal?.aborted) return false;
  return error === signal.reason || nameOf(error) === "AbortError" || /^Abort(ed)?$/.test(messageOf(error));
}

function messageOf(error: unknown): string {
  const message = field(error, "message");
  return typeof message === "string" ? message : "";
}
