// `typeof`, `instanceof` and `=== null`. Wrappers test a node's result with these, so an unknown answer would add
// outcomes that cannot happen.
import {
  builtin,
  type Call,
  constant,
  FALSE,
  type Leaf,
  TRUE,
  UNDEFINED,
  type Value,
} from "../../../interpreter/core/values";
import { mapChoice } from "../../../interpreter/operations/choices";
import { lineage } from "../../../interpreter/operations/class-members";
import { derive } from "../../../interpreter/operations/derive";
import { operate } from "../../../interpreter/operations/operators";
import { unary } from "../../../interpreter/operations/packages";
import { messageClassTest } from "../../../langgraph/api/values";

export interface Instances {
  /** Whether `value` is an instance, or `undefined` if that is not known. */
  test: (value: Leaf) => boolean | undefined;
  /** The class's name, if it is a message class. */
  message?: string;
}

const instances = new WeakMap<Value, Instances>();

/** Tells `instanceof` what the instances of a built-in class are. */
export function withInstances(type: Value, known: Instances): Value {
  instances.set(type, known);
  return type;
}

function primitiveType(value: Leaf): string | undefined {
  if (value.kind === "constant") return typeof value.value;
  const type = value.kind === "opaque" && !value.place ? value.type : undefined;
  return type === "string" || type === "number" ? type : undefined;
}

function isInstance(value: Leaf, type: Value): boolean | undefined {
  const test = instances.get(type)?.test;
  const mayBeAnything =
    value.kind === "object" ? value.class?.bases.length : value.kind === "opaque" && !primitiveType(value);
  if (test) return test(value) ?? (mayBeAnything ? undefined : false);
  if (type.kind === "class" && value.kind !== "opaque")
    return value.kind === "object" && value.class !== undefined && lineage(value.class).includes(type);
  // The interpreter treats a promise as its value, so any value may be a `Promise`.
  return primitiveType(value) && type.kind !== "native" ? false : undefined;
}

export function instanceOf({ m, span, args: [tested = UNDEFINED] }: Call, type: Value): Value {
  return mapChoice(m, tested, span, (value) => {
    const answer = isInstance(value, type);
    if (answer !== undefined) return answer ? TRUE : FALSE;
    const message = instances.get(type)?.message;
    return message ? messageClassTest(m, value, message, span) : derive(m, "instanceof", [value, type], span);
  });
}

export const typeOf = unary((value, { m, span }) => {
  if (value.kind === "function" || value.kind === "class") return constant("function");
  const isObject = value.kind === "list" || value.kind === "object" || (value.kind === "native" && !value.call);
  const type = isObject ? "object" : primitiveType(value);
  return type ? constant(type) : derive(m, "typeof", [value], span);
});

/** Strict equality, which unlike the interpreter's `equals` tells `null` from `undefined`. */
export const isExactly = builtin(({ m, span, args: [tested = UNDEFINED, other = UNDEFINED] }) =>
  mapChoice(m, tested, span, (value) => {
    if (value.kind !== "constant" || other.kind !== "constant") return operate(m, "equals", value, other, span);
    return value.value === other.value ? TRUE : FALSE;
  }),
);
