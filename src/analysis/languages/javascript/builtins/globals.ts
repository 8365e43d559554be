// JavaScript's global functions and objects, as far as graphs are written with them.
import type { Machine } from "../../../interpreter/core/machine";
import {
  builtin,
  type Call,
  constant,
  DELETED,
  FALSE,
  isNullish,
  type Leaf,
  namespace,
  Native,
  NEVER,
  TRUE,
  UNDEFINED,
  type Value,
} from "../../../interpreter/core/values";
import { callValue } from "../../../interpreter/execution/calls";
import { Module } from "../../../interpreter/execution/modules";
import { plainCall } from "../../../interpreter/operations/arguments";
import { anyOf, singleValue } from "../../../interpreter/operations/choices";
import { concatenate, entryList, knownItems } from "../../../interpreter/operations/collections";
import { deepCopy } from "../../../interpreter/operations/deep-copy";
import { derive } from "../../../interpreter/operations/derive";
import { copyInto, recordChangeInside } from "../../../interpreter/operations/in-place";
import { getMember, setMember } from "../../../interpreter/operations/members";
import { operate, truthOf } from "../../../interpreter/operations/operators";
import { identity, unary } from "../../../interpreter/operations/packages";
import { fromEntries } from "../../../interpreter/operations/sequences";
import { callBuiltIn, callUnknown } from "../../../interpreter/operations/unknown-calls";
import type { Span } from "../../../model/graph";
import { annotation } from "../langgraph/schemas";
import { DECORATE, DEFAULT_OF, INSTANTIATE, IS_EXACTLY, REQUIRED } from "../lowering/source";
import { newMap, newSet } from "./maps";
import { callBuiltinMethod } from "./methods";
import { instanceOf, isExactly, typeOf, withInstances } from "./type-tests";

/**
 * The longest `Array(n)` whose items are created one by one. Few graphs have more nodes, and a longer array is data.
 */
const MAX_ARRAY_LENGTH = 1000;

function assign(target: Leaf, { m, span, items }: Call): Value {
  const sources = items.slice(1).map(({ value }) => value);
  if (target.kind === "opaque") recordChangeInside(m, target, span, sources);
  if (target.kind === "object") for (const source of sources) copyInto(m, target, source, span);
  if (target.kind === "function")
    for (const source of sources) copyInto(m, (target.attributes ??= m.object(span)), source, span);
  return target;
}

function defineProperty(target: Leaf, call: Call): Value {
  const { m, span, args } = call;
  if (m.textOf(span).includes("__esModule")) return target;
  if (target.kind !== "function")
    return callUnknown(m.opaque(span, "it is not followed"), { ...call, name: "defineProperty" });
  setProperty(target, getMember(m, args[2] ?? UNDEFINED, "value", span), call);
  return target;
}

function setProperty(target: Leaf, value: Value, { m, span, args: [, key = UNDEFINED] }: Call): Value {
  setMember(m, target, key, { value, key: span, span }, span);
  return TRUE;
}

function emptySlots({ m, span }: Call, length: Value): Leaf {
  const count = length.kind === "constant" ? Number(length.value) : NaN;
  if (!(count <= MAX_ARRAY_LENGTH)) return concatenate(m, [derive(m, "range", [length], span)], span);
  return m.listOf(
    span,
    Array.from({ length: count }, () => UNDEFINED),
  );
}

function newArray(call: Call): Value {
  const {
    m,
    span,
    args: [length],
    items,
  } = call;
  if (!length || items.length > 1 || typeof (length.kind === "constant" ? length.value : 0) !== "number")
    return m.list(span, items);
  return emptySlots(call, length);
}

function arrayFrom(source: Leaf, call: Call): Value {
  const { m, span, args } = call;
  const isArrayLike = source.kind === "object" && source.entries.has("length");
  const list = isArrayLike ? emptySlots(call, getMember(m, source, "length", span)) : concatenate(m, [source], span);
  return args[1] ? (callBuiltinMethod(list, "map", plainCall(m, span, [args[1]])) ?? list) : list;
}

/** The `resolve` of a promise. */
class Resolve extends Native {
  readonly given: Value[] = [];
  /** Every call of the function is seen, because it has not been stored or passed to unknown code. */
  isTracked = true;
  private stored = 0;

  override call({ args: [value = UNDEFINED] }: Call): Value {
    this.given.push(value);
    return UNDEFINED;
  }

  override escape(): void {
    this.isTracked = false;
  }

  override storedAs(): void {
    this.isTracked &&= ++this.stored === 1;
  }
}

/** What `new Promise` gives is what its `resolve` is called with. */
function promise({ m, span, args: [executor = UNDEFINED] }: Call): Value {
  const resolve = new Resolve();
  callValue(executor, plainCall(m, span, [resolve, builtin(() => UNDEFINED)]));
  const [first, second] = resolve.given;
  if (resolve.isTracked && first && !second) return first;
  if (resolve.isTracked && !first) return m.opaque(span, "the promise is never resolved", { role: "never-resolved" });
  return derive(m, "promise", [m.listOf(span, resolve.given)], span, { reason: "it is the result of a promise" });
}

/** A promise that only rejects, as a timeout does, never gives the result. */
function race(promises: Leaf, { m, span }: Call): Value {
  const settles = (value: Value) => !(value.kind === "opaque" && value.role === "never-resolved");
  const values = knownItems(m, promises, span)?.filter(settles);
  return values?.length ? anyOf(m, values) : derive(m, "race", [promises], span);
}

/** A package's decorator is taken to leave the method's result alone. The project's own are run, in either calling convention. */
function decorate({ m, span, args: [decorator = UNDEFINED, method = UNDEFINED] }: Call): Value {
  if (decorator.kind !== "function") return method;
  const context = m.opaque(span, "it is given to a decorator", { library: true });
  const descriptor = m.object(span, { value: method });
  const isLegacy = decorator.syntax.parameters.length > 2;
  const result = callValue(
    decorator,
    plainCall(m, span, isLegacy ? [context, context, descriptor] : [method, context]),
  );
  if (isLegacy) return getMember(m, isNullish(result) ? descriptor : result, "value", span);
  return isNullish(result) ? method : result;
}

/** Node's `process`. Its members are unknown, but two reads of one member are equal. */
class Process extends Native {
  override member(m: Machine, key: string, span: Span): Value {
    if (key !== "exit")
      return m.opaque(span, "it comes from the environment", {
        subject: `process.${key}`,
        origin: { kind: "input" },
        library: true,
        pure: key === "env",
      });
    return builtin(() => {
      m.activity.exits = true;
      return NEVER;
    });
  }
}

const GLOBALS: Record<string, Value> = {
  typeof: typeOf,
  instanceof: builtin((call) => instanceOf(call, call.args[1] ?? UNDEFINED)),
  [IS_EXACTLY]: isExactly,
  [INSTANTIATE]: unary((value, call) => (value === annotation ? callValue(value, { ...call, args: [] }) : value)),
  [DEFAULT_OF]: unary((module, { m, span }) => {
    if (!(module instanceof Module)) return module;
    return module.exported(m, "default", span) ?? module.whole(m);
  }),
  [REQUIRED]: unary((module, { m }) => {
    const whole = module instanceof Module ? module.whole(m) : module;
    // An object of exports may still be filled or replaced, where two modules require each other.
    return whole.kind === "object" ? module : whole;
  }),
  [DECORATE]: builtin(decorate),
  Boolean: unary((value, { m }) => truthOf(m, value)),
  String: unary((value, { m, span }) =>
    value.kind === "constant" ? constant(String(value.value), span) : derive(m, "String", [value], span),
  ),
  Object: namespace({
    keys: unary((object, { m, span }) => entryList(m, object, span, (key) => key)),
    values: unary((object, { m, span }) => entryList(m, object, span, (_key, value) => value)),
    entries: unary((object, { m, span }) => entryList(m, object, span, (key, value) => m.listOf(span, [key, value]))),
    fromEntries: unary(fromEntries),
    assign: unary(assign),
    hasOwn: unary((object, { m, span, args }) => operate(m, "in", args[1] ?? UNDEFINED, object, span)),
    freeze: identity,
    seal: identity,
    defineProperty: unary(defineProperty),
  }),
  Array: withInstances(
    builtin(newArray, {
      from: unary(arrayFrom),
      of: builtin(({ m, span, items }) => m.list(span, items)),
      isArray: unary((value, { m, span }) =>
        value.kind === "opaque" ? derive(m, "isArray", [value], span) : value.kind === "list" ? TRUE : FALSE,
      ),
    }),
    { test: (value) => value.kind === "list" || undefined },
  ),
  Promise: builtin(promise, { resolve: identity, all: identity, race: unary(race), reject: builtin(() => NEVER) }),
  Reflect: namespace({
    set: unary((target, call) => setProperty(target, call.args[2] ?? UNDEFINED, call)),
    deleteProperty: unary((target, call) => setProperty(target, DELETED, call)),
  }),
  JSON: namespace({
    stringify: builtin((call) => {
      const text = callBuiltIn(call);
      const [value, replacer] = call.args;
      return { ...text, type: "string", serialised: value && !replacer ? singleValue(call.m, value) : undefined };
    }),
    parse: unary((text, call) =>
      text.kind === "opaque" && text.serialised ? deepCopy(call.m, text.serialised, call.span) : callBuiltIn(call),
    ),
  }),
  Map: unary(newMap),
  Set: unary(newSet),
  structuredClone: unary((value, { m, span }) => deepCopy(m, value, span)),
  process: new Process(),
};

export function globalValue(name: string): Value | undefined {
  return Object.hasOwn(GLOBALS, name) ? GLOBALS[name] : undefined;
}
