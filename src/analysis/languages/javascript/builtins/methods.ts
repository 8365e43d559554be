// The built-in methods of strings, promises and functions, and the choice of method for any receiver.
import {
  builtin,
  Builtin,
  type Call,
  constant,
  type FunctionValue,
  type Leaf,
  textOf,
  UNDEFINED,
  type Value,
} from "../../../interpreter/core/values";
import { callValue } from "../../../interpreter/execution/calls";
import { plainCall } from "../../../interpreter/operations/arguments";
import { knownItems } from "../../../interpreter/operations/collections";
import { derive } from "../../../interpreter/operations/derive";
import { forgetContents, recordChangeInside } from "../../../interpreter/operations/in-place";
import { branch, operate } from "../../../interpreter/operations/operators";
import { callUnknown } from "../../../interpreter/operations/unknown-calls";
import { callBack, SEQUENCE_METHODS } from "./array-methods";
import { callMapMethod, callSetMethod, isSet } from "./maps";
import { callInherited } from "./subclass";

export const MUTATORS = new Set([
  "push",
  "unshift",
  "pop",
  "shift",
  "splice",
  "sort",
  "reverse",
  "fill",
  "set",
  "add",
  "delete",
  "clear",
]);
const PURE_METHODS = new Set([
  "includes",
  "startsWith",
  "endsWith",
  "indexOf",
  "test",
  "toLowerCase",
  "toUpperCase",
  "trim",
  "has",
  "join",
  "split",
  "replace",
  "replaceAll",
  "toString",
  "getType",
  "_getType",
]);

const GIVES_TEXT = /^(to\w+Case|toString|join)$/;

const TEXT_METHODS: Record<string, (text: string, ...args: string[]) => string | boolean | string[]> = {
  toLowerCase: (text) => text.toLowerCase(),
  toUpperCase: (text) => text.toUpperCase(),
  toString: (text: string) => text,
  trim: (text) => text.trim(),
  includes: (text, part = "") => text.includes(part),
  startsWith: (text, part = "") => text.startsWith(part),
  endsWith: (text, part = "") => text.endsWith(part),
  replace: (text, part = "", other = "") => text.replace(part, other),
  replaceAll: (text, part = "", other = "") => text.replaceAll(part, other),
  split: (text, separator) => (separator === undefined ? [text] : text.split(separator)),
};

function textMethod(text: string, name: string, { m, span, args }: Call): Value | undefined {
  const [start, end] = args.map((value) => (value.kind === "constant" ? Number(value.value) : NaN));
  if ((name === "slice" || name === "substring" || name === "charAt") && ![start, end].includes(NaN))
    return constant(text[name](start ?? 0, end), span);
  const texts = args.flatMap((value) => textOf(value) ?? []);
  const result =
    Object.hasOwn(TEXT_METHODS, name) && texts.length === args.length
      ? TEXT_METHODS[name]?.(text, ...texts)
      : undefined;
  if (result === undefined) return undefined;
  return Array.isArray(result)
    ? m.listOf(
        span,
        result.map((part) => constant(part, span)),
      )
    : constant(result, span);
}

function functionMethod(callee: FunctionValue | Builtin, name: string, call: Call): Value | undefined {
  const { m, span } = call;
  const [self, ...args] = call.args;
  const bound = callee.kind === "function" && callee.syntax.receiver ? { ...callee, self } : callee;
  const withArguments = (values: Value[], base: Call) =>
    callValue(bound, { ...base, ...plainCall(m, base.span, values) });
  if (name === "bind")
    return args.length === 0 ? bound : builtin((later) => withArguments([...args, ...later.args], later));
  if (name === "call") return withArguments(args, call);
  const applied = name === "apply" && args[0] ? knownItems(m, args[0], span) : undefined;
  return applied && withArguments(applied, call);
}

/** The interpreter treats a promise as its value, so `then` calls back at once. */
function promiseMethod(value: Leaf, name: string, call: Call): Value | undefined {
  const { m, span } = call;
  if (call.args[0]?.kind !== "function") return name === "catch" || name === "finally" ? value : undefined;
  if (name === "then") return callBack(call, [value], false);
  if (name === "finally") return (callBack(call, [], false), value);
  if (name !== "catch") return undefined;
  const error = m.opaque(span, "it is an error");
  return branch(
    m,
    m.opaque(span, "it may fail"),
    () => callBack(call, [error], false),
    () => value,
  );
}

export function callBuiltinMethod(receiver: Leaf, name: string, call: Call): Value | undefined {
  const { m, span, args } = call;
  const inherited = callInherited(receiver, name, call);
  if (inherited) return inherited;
  if (receiver.kind === "object" && isSet(receiver) && name !== "then") return callSetMethod(receiver, name, call);
  if (receiver.kind === "object" && receiver.isMap && name !== "then") return callMapMethod(receiver, name, call);
  if (receiver.kind === "list" && name === "has") return operate(m, "in", args[0] ?? UNDEFINED, receiver, span);
  if (receiver.kind === "object" && (receiver.class || receiver.entries.has(name))) return undefined;
  if (name === "then" || name === "catch" || name === "finally") return promiseMethod(receiver, name, call);
  if (receiver.kind === "function" || (receiver instanceof Builtin && receiver.call))
    return functionMethod(receiver, name, call);
  if (receiver.kind === "object" && name === "hasOwnProperty")
    return operate(m, "in", args[0] ?? UNDEFINED, receiver, span);
  const text = textOf(receiver);
  let result = text === undefined ? undefined : textMethod(text, name, call);
  if (receiver.kind === "list" || receiver.kind === "opaque") {
    // Repositories and clients have a `find` or a `map` too, which take no callback.
    const needsCallback = /^(map|flatMap|forEach|filter|find|findLast|some|every|reduce|reduceRight)$/.test(name);
    const fits =
      receiver.kind === "list" || !needsCallback || args[0]?.kind === "function" || args[0]?.kind === "native";
    if (fits && Object.hasOwn(SEQUENCE_METHODS, name)) result = SEQUENCE_METHODS[name]?.(receiver, call);
    else if (MUTATORS.has(name)) {
      result = callUnknown(receiver, call);
      if (receiver.kind === "opaque") recordChangeInside(m, receiver, span, args, name);
      else forgetContents(m, receiver, span);
    }
  }
  const isPure = PURE_METHODS.has(name) && receiver.kind !== "native" && args.every(({ kind }) => kind !== "function");
  return (
    result ??
    (isPure
      ? derive(m, name, [receiver, ...args], span, { type: GIVES_TEXT.test(name) ? "string" : undefined })
      : undefined)
  );
}
