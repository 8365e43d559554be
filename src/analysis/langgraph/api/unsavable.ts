// Finds, in a value that goes into the state, a part that a checkpointer cannot save as it is.
import type { Machine } from "../../interpreter/core/machine";
import { type Leaf, leavesOf, type Value } from "../../interpreter/core/values";
import type { Unsavable } from "../../model/running";
import { Overwrite } from "./values";

/** Levels of lists and objects that are searched. The limit also ends the search in a value that holds itself. */
const MAX_DEPTH = 2;

function partsOf(value: Leaf): Value[] {
  if (value instanceof Overwrite) return [value.value];
  if (value.kind === "list") return value.items.flatMap((item) => (item.spread ? [] : item.value));
  return value.kind === "object" && !value.class ? [...value.entries.values()].map((entry) => entry.value) : [];
}

export function unsavableIn(m: Machine, value: Value, depth = 0): Unsavable | undefined {
  for (const leaf of leavesOf(value)) {
    const own = leaf.kind === "function" ? { what: "a function", isFunction: true } : m.frontEnd.unsavable(m, leaf);
    if (own) return depth === 0 ? own : { what: own.what };
    for (const part of depth < MAX_DEPTH ? partsOf(leaf) : []) {
      const inner = unsavableIn(m, part, depth + 1);
      if (inner) return inner;
    }
  }
  return undefined;
}
