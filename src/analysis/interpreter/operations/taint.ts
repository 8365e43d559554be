// Finds which state keys a value may be computed from.
import type { Machine } from "../core/machine";
import { type Leaf, leavesOf, type Value } from "../core/values";

/** `values` and all that they hold. Collections made before the running activity are not opened. */
export function reachable(m: Machine, values: Value[]): Set<Leaf> {
  const found = new Set<Leaf>();
  const add = (value: Value) => {
    if (value.kind === "choice") leavesOf(value).forEach(add);
    else if (value.kind !== "constant") found.add(value);
  };
  values.forEach(add);
  for (const value of found) {
    if (value.kind === "native") {
      value.parts?.().forEach(add);
    } else if (value.kind === "list" && value.creation.activity === m.activity) {
      for (const item of value.items) {
        add(item.value);
        if (item.each) add(item.each);
      }
    } else if (value.kind === "object" && value.creation.activity === m.activity) {
      if (value.base) add(value.base);
      for (const entry of value.entries.values()) add(entry.value);
      for (const rest of value.rest) add(rest.source);
    }
  }
  m.spend(found.size >> 2);
  return found;
}

/** The state keys that any of `values` may be made from. */
export function keysOf(m: Machine, values: Value[]): string[] {
  if (m.activity.kind !== "task") return [];
  const keys: string[] = [];
  const isFlat = values.every(({ kind }) => kind === "opaque" || kind === "constant");
  for (const value of isFlat ? values : reachable(m, values)) {
    if (value.kind === "opaque") for (const key of value.keys) if (!keys.includes(key)) keys.push(key);
  }
  return keys;
}
