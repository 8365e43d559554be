// The parts from which a front end describes a package.
import type { Span } from "../../model/graph";
import type { Machine } from "../core/machine";
import { builtin, type Call, type Leaf, Native, UNDEFINED, type Value } from "../core/values";
import { mapChoice } from "./choices";

/** An export that is a function receives the place where it is imported. */
export type Export = Value | ((m: Machine, span: Span) => Value);

export class Package extends Native {
  constructor(private readonly exports: Record<string, Export>) {
    super();
  }

  override member(m: Machine, key: string, span: Span): Value | undefined {
    const found = Object.hasOwn(this.exports, key) ? this.exports[key] : undefined;
    return typeof found === "function" ? found(m, span) : found;
  }
}

/** A function of one argument, applied to each of its alternatives. */
export function unary(apply: (value: Leaf, call: Call) => Value, members?: Record<string, Value>): Native {
  return builtin(
    (call) => mapChoice(call.m, call.args[0] ?? call.more ?? UNDEFINED, call.span, (leaf) => apply(leaf, call)),
    members,
  );
}

export const identity = unary((value) => value);
