// Types are values in Python, so an annotation is evaluated like any other expression and then read here.
import type { Machine } from "../../../interpreter/core/machine";
import { type Call, isNullish, type Leaf, Native, type Value } from "../../../interpreter/core/values";
import { singleValue } from "../../../interpreter/operations/choices";
import type { Given } from "../../../langgraph/api/values";
import type { ValueType } from "../../../model/graph";
import { isWellKnown } from "./well-known";

/** A class or special form that Python or a library provides, with its arguments if it was subscripted. */
export class Type extends Native {
  override readonly isUnique: boolean;

  constructor(
    readonly name: string,
    readonly valueType: ValueType = "other",
    readonly behaviour: { call?: (call: Call) => Value; members?: Record<string, Value>; message?: string } = {},
    readonly args: Given[] = [],
  ) {
    super();
    this.isUnique = args.length === 0 && valueType !== "other";
    if (behaviour.call) this.call = behaviour.call;
  }

  of(args: Given[]): Type {
    return new Type(this.name, this.valueType, this.behaviour, args);
  }

  override member(_m: Machine, key: string): Value | undefined {
    const { members = {} } = this.behaviour;
    return Object.hasOwn(members, key) ? members[key] : undefined;
  }
}

export const UNION = new Type("Union");
/** What a `type` statement binds. */
export const LAZY_ALIAS = new Type("type");

/** Types that only qualify their first argument. */
const WRAPPERS = new Set(["Annotated", "Required", "NotRequired", "ReadOnly", "Optional", "Final", "ClassVar", "type"]);

export function isType(value: Value | undefined, ...names: string[]): value is Type & { name: string } {
  return value instanceof Type && names.includes(value.name);
}

export function argumentsOf(m: Machine, type: Type): (Leaf | undefined)[] {
  return type.args.map(({ value }) => singleValue(m, value));
}

/** The alternatives of a union, apart from `None`. */
export function membersOf(m: Machine, type: Leaf | undefined): (Leaf | undefined)[] {
  if (type && isNullish(type)) return [];
  return isType(type, "Union", "Optional") ? argumentsOf(m, type).flatMap((each) => membersOf(m, each)) : [type];
}

/** The type inside a wrapper or an optional type, or `undefined` where it is neither. */
export function unwrapped(m: Machine, type: Type): Leaf | undefined {
  const members = type.name === "Union" ? membersOf(m, type) : [];
  return members.length === 1 ? members[0] : WRAPPERS.has(type.name) ? argumentsOf(m, type)[0] : undefined;
}

export function valueTypeOf(m: Machine, type: Leaf | undefined): ValueType {
  if (!(type instanceof Type)) return "other";
  const inner = unwrapped(m, type);
  if (inner) return valueTypeOf(m, inner);
  const items = type.valueType === "list" ? membersOf(m, argumentsOf(m, type)[0]) : [];
  return items.some((item) => isType(item, "Message")) ? "messages" : type.valueType;
}

/** The constants that a `Literal` lists. */
export function literalsOf(m: Machine, type: Leaf | undefined): Value[] | undefined {
  if (!isType(type, "Literal")) return undefined;
  return type.args.flatMap(({ value }) => literalsOf(m, singleValue(m, value)) ?? value);
}

/** Whether a type was not found, and so may be an alias with a reducer, or a schema. */
export function isUnresolved(type: Leaf | undefined): boolean {
  if (type?.kind !== "opaque") return type === undefined;
  let root = type.origin;
  while (root.kind === "member") [root] = root.operands;
  return !type.library || root.kind === "global" || (root.kind === "package" && !isWellKnown(root.specifier));
}
