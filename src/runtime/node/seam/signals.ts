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
