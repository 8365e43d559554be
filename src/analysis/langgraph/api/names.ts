// Reads node names and path maps from values.
import { factsNotImplied, type Path, toConditions } from "../../interpreter/core/conditions";
import type { Machine } from "../../interpreter/core/machine";
import { type Leaf, textOf, unknownAt, type Value } from "../../interpreter/core/values";
import { alternatives } from "../../interpreter/operations/choices";
import { itemsOf } from "../../interpreter/operations/collections";
import type { Name, Router, Span, Unknown } from "../../model/graph";
import { contains, spanOf } from "../../model/span";

/** The name that `value` holds. Its span is the literal if that lies inside `within`, and otherwise `use`. */
export function nameAt(value: Leaf, use: Span, within: Span = use): Name | undefined {
  const text = textOf(value);
  if (text === undefined || value.kind !== "constant") return undefined;
  const span = spanOf(value.span && contains(within, value.span) ? value.span : use);
  return value.literal && !contains(span, value.literal)
    ? { text, span, literal: spanOf(value.literal) }
    : { text, span };
}

export function readPathMap(m: Machine, map: Leaf, span: Span): Pick<Router, "pathMap" | "unknownPathMap"> {
  const pathMap: NonNullable<Router["pathMap"]> = [];
  let unknownPathMap: Unknown | undefined;
  const add = (value: Value, use: Span, label?: Name, present: Path = []) => {
    for (const { value: leaf, path } of alternatives(m, value, [...m.path, ...present])) {
      const node = nameAt(leaf, use);
      if (node) pathMap.push({ label: label ?? node, node, when: toConditions(factsNotImplied(path, m.path)) });
      else if (leaf.kind !== "absent" && leaf.kind !== "deleted")
        unknownPathMap ??= unknownAt(use, "The path map is not fully known", leaf);
    }
  };
  if (map.kind === "object") {
    for (const [text, entry] of map.entries) add(entry.value, entry.span, { text, span: spanOf(entry.key) });
    for (const rest of map.rest) add(rest.source, rest.span);
  } else {
    for (const item of itemsOf(m, map, span)) add(item.value, span, undefined, item.when);
  }
  return { pathMap, unknownPathMap };
}
