import type { Machine } from "./machine";
import type { Leaf, Value } from "./values";

function partsOf(value: Value): Value[] {
  switch (value.kind) {
    case "choice":
      return [value.yes, value.no];
    case "list":
      return value.items.flatMap((item) => (item.each ? [item.value, item.each] : [item.value]));
    case "object":
      return [...[...value.entries.values()].map((entry) => entry.value), ...value.rest.map((rest) => rest.source)];
    case "native":
      return value.parts?.() ?? [];
    default:
      return [];
  }
}

/** `values` and all that they hold. Collections made before the running activity are not opened. */
export function reachable(m: Machine, values: Value[]): Leaf[] {
  const seen = new Set(values);
  for (const value of seen) {
    if ("birth" in value && value.birth.activity !== m.activity) continue;
    for (const part of partsOf(value)) seen.add(part);
  }
  m.spend(seen.size >> 3);
  return [...seen].filter((value) => value.kind !== "choice");
}

/** The state keys that any of `values` may be made from. */
export function keysOf(m: Machine, values: Value[]): string[] {
  if (m.activity.kind !== "task") return [];
  return [...new Set(reachable(m, values).flatMap((value) => (value.kind === "opaque" ? value.keys : [])))];
}
