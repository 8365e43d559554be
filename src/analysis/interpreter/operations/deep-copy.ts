import type { Span } from "../../model/graph";
import type { Machine } from "../core/machine";
import type { Leaf, Opaque, Value } from "../core/values";
import { replaceLeaves } from "./choices";
import { concatenate } from "./collections";
import { derive } from "./derive";
import { copyInto } from "./in-place";

/**
 * Rules look only at keys and their items, so deeper levels may be unknown. The limit also ends a circular structure.
 */
const MAX_COPY_DEPTH = 4;

function detached(value: Opaque): Opaque {
  return value.role === "state" || value.place ? { ...value, detached: true } : value;
}

/** A copy that holds what the original does, and in which no change reaches the state. */
export function deepCopy(m: Machine, value: Leaf, span: Span, depth = 0): Value {
  const copy = (part: Value) => replaceLeaves(part, (leaf) => deepCopy(m, leaf, span, depth + 1));
  if (value.kind === "opaque") {
    const isList = value.place && (value.type === "list" || value.type === "messages");
    return isList ? concatenate(m, [detached(value)], span) : detached(value);
  }
  if (value.kind !== "list" && value.kind !== "object") return value;
  if (depth > MAX_COPY_DEPTH) return derive(m, "copy", [value], span, { reason: "it is a deep copy" });
  m.spend(1);
  if (value.kind === "list") {
    const { items } = concatenate(m, [value], span);
    const copied = (part: Value, spread?: boolean) => (spread && part.kind === "opaque" ? detached(part) : copy(part));
    return m.list(
      span,
      items.map((item) => ({ ...item, value: copied(item.value, item.spread) })),
    );
  }
  const object = m.object(span);
  copyInto(m, object, value, span);
  for (const [key, entry] of object.entries) object.entries.set(key, { ...entry, value: copy(entry.value) });
  object.rest = object.rest.map((rest) => ({ ...rest, source: detached(rest.source) }));
  return Object.assign(object, { class: value.class, isRecord: value.isRecord, isMap: value.isMap });
}
