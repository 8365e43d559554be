// Enums. The interpreter treats a member as its value.
import type { Machine } from "../../../interpreter/core/machine";
import {
  type Call,
  type ClassValue,
  constant,
  type Constant,
  Native,
  usedAt,
  type Value,
} from "../../../interpreter/core/values";
import { evaluate } from "../../../interpreter/execution/expressions";
import { replaceLeaves, singleValue } from "../../../interpreter/operations/choices";
import { classMember, lineage } from "../../../interpreter/operations/class-members";
import type { Graph, Name, Span } from "../../../model/graph";
import { inherits } from "./classes";
import { Type } from "./types";

export const AUTO = new Type("auto");

class Enum extends Native {
  constructor(
    readonly type: ClassValue,
    readonly values: Map<string, Value>,
  ) {
    super();
  }

  override member(m: Machine, key: string, span: Span): Value | undefined {
    const value = this.values.get(key);
    return value?.kind === "constant" ? usedAt(value, span) : (value ?? classMember(m, this.type, key, this, span));
  }

  override call({ m, span, args: [value] }: Call): Value {
    return value
      ? replaceLeaves(value, (leaf) => (leaf.kind === "constant" ? constant(leaf.value, span) : leaf))
      : m.opaque(span, "it is a member of an enum");
  }

  override items(): Value[] {
    return [...this.values.values()];
  }
}

const defined = new WeakMap<Machine, Enum[]>();

export function defineClass(m: Machine, type: ClassValue): Value {
  if (!inherits(type, "Enum", "StrEnum")) return type;
  const values = new Map<string, Value>();
  for (const { name, value: expression } of type.syntax.members) {
    const value = expression && singleValue(m, evaluate(m, expression, type.scope));
    if (!value || value.kind === "function" || name.name.startsWith("_")) continue;
    const automatic = inherits(type, "StrEnum") ? name.name.toLowerCase() : values.size + 1;
    values.set(
      name.name,
      value === AUTO ? constant(automatic, name) : value.kind === "constant" ? usedAt(value, name) : value,
    );
  }
  // An enum with no members is a base for others.
  if (values.size === 0) return type;
  const made = new Enum(type, values);
  defined.set(m, [...(defined.get(m) ?? []), made]);
  return made;
}

/** A member's `value` or `name`. The name is known if every enum so far gives this value the same one. */
export function enumProperty(m: Machine, member: Constant, property: string, span: Span): Value | undefined {
  if (property === "value") return usedAt(member, span);
  if (property !== "name") return undefined;
  const entries = (defined.get(m) ?? []).flatMap(({ values }) => [...values]);
  const [name, other] = new Set(
    entries.filter(([, value]) => value.kind === "constant" && value.value === member.value).map(([name]) => name),
  );
  return name !== undefined && other === undefined ? constant(name, span) : undefined;
}

/** Notes how a graph's names are written, where it may use a `(str, Enum)`, whose members do not print as their values. */
export function recordNameForms(m: Machine, graph: Graph): void {
  const printsValue = ({ syntax }: ClassValue) =>
    syntax.members.some(({ name }) => /^__(str|format)__$/.test(name.name));
  const members = (defined.get(m) ?? [])
    .filter(({ type }) => inherits(type, "str") && !inherits(type, "StrEnum") && !lineage(type).some(printsValue))
    .flatMap(({ type, values }) => [...values.keys()].map((key) => `${type.syntax.name}.${key}`));
  if (members.length === 0) return;
  const names: Name[] = [
    ...graph.nodes.map(({ name }) => name),
    ...graph.edges.map(({ to }) => to),
    ...graph.routers.flatMap(({ pathMap = [] }) => pathMap.map(({ node }) => node)),
    ...[...graph.nodes, ...graph.routers].flatMap(({ outcomes }) =>
      outcomes.flatMap(({ targets }) => targets.map(({ node }) => node)),
    ),
  ];
  for (const name of names) {
    const text = m.textOf(name.span);
    const isPlain = /^("[^"]*"|'[^']*'|[^\s()]+\.value)$/.test(text);
    name.form = isPlain ? "string" : members.includes(text) ? "enum" : undefined;
  }
}
