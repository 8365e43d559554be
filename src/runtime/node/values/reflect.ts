// Reads the program's values without running any of its code: no getter, proxy trap or `toJSON`.
import { types } from "node:util";
import { PROBE_VARIABLE, type MessageRole } from "../../protocol";

export type Form = "list" | "typed" | "set" | "map" | "date" | "object";

export interface Container {
  form: Form;
  type?: string;
  role?: MessageRole;
}

export interface Atom {
  type: string;
  text: string;
}

/** Fields that give away a model client, or another live service that may hold credentials. */
const SERVICE_FIELDS = ["lc_runnable", "apiKey", "authToken", "credentials", "caller", "_options", "_events"];
const ROLES: Record<string, MessageRole> = {
  human: "human",
  ai: "ai",
  system: "system",
  tool: "tool",
  remove: "remove",
};
const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype) as object;
const classNames = new WeakMap<object, string | undefined>();

type MessageClass = new (fields: object) => object;

/** The classes of the messages seen so far, from which an edit can make new ones. */
export const messageClasses = new Map<string, MessageClass>();

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** Unlike a property descriptor, it allocates nothing. */
export const getterOf = (Object.prototype as { __lookupGetter__: (this: object, key: PropertyKey) => unknown })
  .__lookupGetter__;

/** An own data property. */
export function field(owner: unknown, key: PropertyKey): unknown {
  if (!(isObject(owner) || typeof owner === "function") || types.isProxy(owner)) return undefined;
  return Object.getOwnPropertyDescriptor(owner, key)?.value;
}

export function fields(owner: unknown): [string, unknown][] {
  if (!isObject(owner) || types.isProxy(owner)) return [];
  return Object.keys(owner).map((key) => [key, field(owner, key)]);
}

export function prototypes(value: object): object[] {
  const prototype = types.isProxy(value) ? null : (Object.getPrototypeOf(value) as object | null);
  return prototype ? [prototype, ...prototypes(prototype)] : [];
}

export function functionName(value: unknown): string {
  const name = field(value, "name");
  return typeof name === "string" ? name : "";
}

export function describePrimitive(value: unknown): Atom {
  if (typeof value === "function") return { type: "function", text: functionName(value) || "(anonymous)" };
  return { type: typeof value, text: Object.is(value, -0) ? "-0" : String(value) };
}

/** Nothing where a proxy stands in the way. */
function className(value: object): string | undefined {
  if (types.isProxy(value)) return undefined;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (!prototype) return "Object";
  if (!classNames.has(prototype)) {
    const inherited = className(prototype);
    classNames.set(prototype, inherited && (functionName(field(prototype, "constructor")) || inherited));
  }
  return classNames.get(prototype);
}

/** Goes by class names and internal slots, because under Jest the values come from another realm. */
export function describe(value: object): Container | Atom {
  const type = className(value);
  if (!type) return { type: "Proxy", text: "(not read)" };
  if (Array.isArray(value)) return { form: "list", type: type === "Array" ? undefined : type };
  if (value === process.env || Object.hasOwn(value, PROBE_VARIABLE)) {
    return { type: "environment", text: "(not recorded)" };
  }
  return type === "Object" ? { form: "object" } : describeInstance(value, type);
}

function describeInstance(value: object, type: string): Container | Atom {
  const namespace = field(value, "lc_namespace");
  const area = field(namespace, 1);
  if (area === "messages") {
    messageClasses.set(type, field(Object.getPrototypeOf(value), "constructor") as MessageClass);
    return { form: "object", type, role: messageRole(value) };
  }
  const isComponent = namespace !== undefined && area !== "documents" && area !== "prompt_values";
  if (isComponent || SERVICE_FIELDS.some((key) => Object.hasOwn(value, key))) return { type, text: "(not recorded)" };
  if (types.isMap(value)) return { form: "map", type };
  if (types.isSet(value)) return { form: "set", type };
  if (types.isDate(value)) return { form: "date", type };
  if (types.isTypedArray(value)) return { form: "typed", type };
  if (types.isRegExp(value)) return { type, text: patternText(value) };
  if (types.isAnyArrayBuffer(value) || types.isPromise(value) || types.isWeakMap(value) || types.isWeakSet(value)) {
    return { type, text: "(not read)" };
  }
  if (value instanceof URL) return { type, text: Reflect.get(URL.prototype, "href", value) };
  return { form: "object", type };
}

function patternText(pattern: RegExp): string {
  const read = (key: string): unknown => Reflect.get(RegExp.prototype, key, pattern);
  const flags = { g: "global", i: "ignoreCase", m: "multiline", s: "dotAll", u: "unicode", y: "sticky" };
  return `/${String(read("source"))}/${Object.entries(flags)
    .flatMap(([flag, key]) => (read(key) ? flag : []))
    .join("")}`;
}

function messageRole(message: object): MessageRole {
  // Before @langchain/core 1.0 a message has no `type` field, only this method of the library's.
  const type = field(message, "type") ?? (message as { _getType?: () => string })._getType?.();
  return (typeof type === "string" && Object.hasOwn(ROLES, type) && ROLES[type]) || "other";
}

/** The items of anything but an object, in order. A map's keys and values alternate. */
export function itemsOf(value: object, form: Form): ArrayLike<unknown> {
  if (form === "set") return Array.from<unknown>(Set.prototype.values.call(value));
  if (form === "map") return Array.from<unknown[]>(Map.prototype.entries.call(value)).flat();
  if (form === "date") return [Date.prototype.getTime.call(value)];
  return value as ArrayLike<unknown>;
}

export function countOf(items: ArrayLike<unknown>, form: Form): number {
  return form === "typed" ? (Reflect.get(typedArrayPrototype, "length", items) as number) : items.length;
}
