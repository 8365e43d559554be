// What an expression may evaluate to, without running it.
import type { Span, Unknown, ValueType } from "../../model/graph";
import type { Origin } from "../../model/origin";
import { spanOf } from "../../model/span";
import type { CallExpression, ClassExpression, FunctionExpression, Primitive } from "../../syntax/syntax";
import type { Path, Test } from "./conditions";
import type { Activity, Machine } from "./machine";
import type { Provenance } from "./provenance";
import type { Scope } from "./scope";

export interface Constant {
  kind: "constant";
  value: Primitive;
  span?: Span;
  /** The literal that it comes from, however it has been passed on since. */
  literal?: Span;
  /** Nothing says `undefined`: a function ran off its end, or a table has no such key. Types may rule that out. */
  implicit?: boolean;
  /** A variable has not been assigned, as far as the evaluator can tell. */
  unset?: boolean;
}

export interface Choice {
  kind: "choice";
  test: Test;
  yes: Value;
  no: Value;
  /** The number of ways through it, contradictory ones included. */
  size: number;
  /** Filled in when first asked for. */
  leaves?: Leaf[];
  branches?: number;
}

/** `never`: the code throws first. `absent` and `deleted`: an object has no such entry; only `deleted` hides its rest. */
export interface Nothing {
  kind: "never" | "absent" | "deleted";
}

/** Stands for every key in `Opaque.keys`. */
export const WHOLE_STATE = "*";

export interface Opaque {
  kind: "opaque";
  /** Equal subjects are equal values. */
  subject: string;
  origin: Origin;
  span: Span;
  /** Why it is not known, as a sentence without its full stop. */
  reason: string;
  /** The state keys that it may be made from. */
  keys: readonly string[];
  /** It depends on those keys alone. */
  pure?: boolean;
  /** It is a key's value itself, something inside that value, or a new collection of things inside it. */
  place?: { key: string; depth: "value" | "inside" | "copy" };
  /** It is in a deep copy of the state, so a change to it changes nothing else. */
  detached?: boolean;
  /** The operands, where it is a sum or a concatenation. */
  terms?: Value[];
  type?: ValueType;
  truthy?: boolean;
  /** It is neither `null` nor `undefined`. */
  present?: boolean;
  /** Keys that the value certainly has, such as the `content` of a message. */
  knownKeys?: ReadonlySet<string>;
  /** The function or class whose call returned the value, as the source names it. */
  madeBy?: string;
  /** It comes from a package or the platform, not from the project. */
  library?: boolean;
  role?:
    | "state"
    | "length"
    | "new-length"
    | "merged-messages"
    | "earlier-round"
    | "chat-model"
    | "text-chain"
    | "message"
    | "coroutine"
    | "never-resolved";
  /** It is what a compiled graph returns for this input, or one `key` of that. */
  run?: { graph: Native; input: Value; thread?: Leaf; key?: string };
  /** It is what an earlier round of a loop left in a variable, or one `key` of that. The round fills in `left`. */
  earlier?: { round: { left: Leaf[] }; key?: string };
  /** It is the answer to whether something is a message of this class. */
  messageClass?: string;
  /** It is `value`, or `fallback` where that is missing. */
  defaulted?: { value: Opaque; fallback: Primitive };
  /** It is this value, as JSON. */
  serialised?: Leaf;
  /** It is a property that this function computes at each read. */
  getter?: FunctionValue;
}

/** Where a mutable thing was made. A change to it is conditional on what has been assumed since. */
export interface Birth {
  path: Path;
  activity: Activity;
  loops: number;
  provenance: Provenance;
}

export interface Item {
  value: Value;
  when: Path;
  /** `value` is an unknown list, whose items stand here. */
  spread?: boolean;
  /** It stands for any number of items: one for each in this unknown collection. */
  each?: Value;
}

export interface List {
  kind: "list";
  span: Span;
  birth: Birth;
  items: Item[];
}

export interface Entry {
  value: Value;
  key: Span;
  /** The value's expression. */
  span: Span;
  /** The whole `key: value`, where it is written as one. */
  property?: Span;
  setBy?: Activity;
}

/** An unknown object whose entries were copied in. */
export interface Rest {
  source: Opaque;
  when: Path;
  span: Span;
}

export interface ObjectValue {
  kind: "object";
  span: Span;
  birth: Birth;
  entries: Map<string, Entry>;
  rest: Rest[];
  class?: ClassValue;
  /** What the constructor of a library's class, which its own class extends, made of it. */
  base?: Value;
  /** No known code made it, so it may really be of a subclass. */
  isBlind?: boolean;
  /** It is the very object that a node or router was given. */
  isState?: boolean;
  /** It is a map, so a loop over it gets pairs, where an object gives its keys. */
  isMap?: boolean;
  /** Its class only declares fields, so a node may return it as an update. */
  isRecord?: boolean;
}

export interface FunctionValue {
  kind: "function";
  syntax: FunctionExpression;
  scope: Scope;
  self?: Value;
  owner?: ClassValue;
  /** Arguments that come before those of any call. */
  preset?: { args: Value[]; named?: ObjectValue };
  /** The function whose name and signature it has taken over. */
  wraps?: FunctionValue;
  /** What has been assigned to it, such as a new name. */
  attributes?: ObjectValue;
  /** A wrapper stands in for it, so its result is likely to be the wrapper's. */
  isWrapped?: boolean;
}

export interface ClassValue {
  kind: "class";
  syntax: ClassExpression;
  /** Holds the shared members, under `memberName`. */
  scope: Scope;
  bases: Value[];
}

export interface Call {
  m: Machine;
  span: Span;
  /** For a method, from its name to the closing bracket; otherwise the whole call. */
  site: Span;
  /** The callee as it is written. */
  name: string;
  args: Value[];
  spans: Span[];
  named?: ObjectValue;
  /** An unknown number of arguments follows `args`. */
  more?: Opaque;
  /** All the positional arguments, those that are uncertain included. */
  items: Item[];
  /** The caller is not known, so only their annotations say anything about the parameters. */
  blind?: boolean;
  /** What becomes of the result. */
  use?: "returned" | "discarded";
  syntax?: CallExpression;
  scope?: Scope;
}

/** Something that a language or a library provides. A member that it does not give is unknown. */
export abstract class Native {
  readonly kind = "native";
  /** It is equal to nothing but itself. */
  readonly isUnique?: boolean;
  /** Keys that the value certainly has. */
  declare readonly knownKeys?: ReadonlySet<string>;
  member?(m: Machine, key: string, span: Span): Value | undefined;
  call?(call: Call): Value;
  /** How many of a call's arguments bear on a graph. The others are not evaluated. */
  declare arity?: number;
  assign?(m: Machine, key: string, value: Value): void;
  /** It has been stored in a variable or property of this name. */
  storedAs?(name: string, atTopLevel: boolean): void;
  /** It has been passed to code that is not followed. */
  escape?(unknown: Unknown): void;
  /** The values that it holds. */
  parts?(): Value[];
  /** Its members, where they can be listed or spread. */
  asObject?(m: Machine, span: Span): Value;
  /** What a loop over it gets. */
  items?(): Value[];
}

export type Leaf = Constant | Nothing | Opaque | List | ObjectValue | FunctionValue | ClassValue | Native;
export type Value = Leaf | Choice;

export const NEVER: Nothing = { kind: "never" };
export const ABSENT: Nothing = { kind: "absent" };
export const DELETED: Nothing = { kind: "deleted" };
export const UNDEFINED: Constant = { kind: "constant", value: undefined };
export const TRUE: Constant = { kind: "constant", value: true };
export const FALSE: Constant = { kind: "constant", value: false };

export function constant(value: Primitive, span?: Span): Constant {
  return { kind: "constant", value, span };
}

/** A constant that is read from a variable or a property. A finding about it belongs where it is used. */
export function usedAt({ value, literal }: Constant, span: Span): Constant {
  return { kind: "constant", value, span, literal };
}

export function isNullish(value: Value): boolean {
  return value.kind === "constant" && (value.value === undefined || value.value === null);
}

export function textOf(value: Value | undefined): string | undefined {
  return value?.kind === "constant" && typeof value.value === "string" ? value.value : undefined;
}

/** Why `value` is of no use at `span`: its own reason where it has one. */
export function unknownAt(span: Span, what: string, value?: Value): Unknown {
  return { span: spanOf(span), reason: value?.kind === "opaque" ? `${what}: ${value.reason}.` : `${what}.` };
}

type Members = Record<string, Value>;

/** A function, a namespace or both, that a front end provides. */
export class Builtin extends Native {
  constructor(
    run: ((call: Call) => Value) | undefined,
    private readonly members: Members = {},
  ) {
    super();
    if (run) this.call = run;
  }

  override member(_m: Machine, key: string): Value | undefined {
    return Object.hasOwn(this.members, key) ? this.members[key] : undefined;
  }
}

export function builtin(run: (call: Call) => Value, members?: Members): Builtin {
  return new Builtin(run, members);
}

export function namespace(members: Members): Builtin {
  return new Builtin(undefined, members);
}

/** Every distinct value in the tree, whatever leads to it. */
export function leavesOf(value: Value): Leaf[] {
  if (value.kind !== "choice") return value.kind === "never" ? [] : [value];
  if (value.leaves) return value.leaves;
  const seen = new Set<Value>([value]);
  value.leaves = [];
  for (const node of seen) {
    if (node.kind === "choice") seen.add(node.yes).add(node.no);
    else if (node.kind !== "never") value.leaves.push(node);
  }
  value.branches = seen.size - value.leaves.length;
  return value.leaves;
}
