// Lists and objects: what front ends build their languages' methods from.
import type { Span } from "../model";
import { spanOf } from "../syntax/syntax";
import { alternatives, anyOf, guarded, leavesOf, mapChoice, replaceLeaves, widen } from "./choices";
import { contradicts, type Path, since, type Test, unsettled } from "./conditions";
import type { Machine } from "./machine";
import { derive } from "./operators";
import { keysOf } from "./taint";
import {
  ABSENT,
  constant,
  isNullish,
  type Item,
  type Leaf,
  type List,
  type ObjectValue,
  type Opaque,
  type Rest,
  type Value,
} from "./values";

const MOST_VAGUE = 12;
const FILLED_ELSEWHERE = "other modules may fill it";

/** Stands for a loop's collection in code that ends with `break`, and so runs at most once. */
export const LAST_ROUND: Value = { kind: "constant", value: undefined };

/** A module's empty collection, when a graph is built from it, is a registry that other modules fill as they load. */
function isFilledElsewhere(m: Machine, value: Leaf): boolean {
  if ((value.kind !== "list" && value.kind !== "object") || m.activity.kind === "task") return false;
  const size = value.kind === "list" ? value.items.length : value.entries.size + value.rest.length;
  return (
    size === 0 &&
    value.birth.activity.kind === "import" &&
    value.span.file !== m.file &&
    value.birth.activity !== m.activity
  );
}

/** The items of anything that can be looped over. What is not a known list is one spread item. */
export function itemsOf(m: Machine, value: Value, span: Span): Item[] {
  return alternatives(m, value).flatMap(({ value: leaf, path }): Item[] => {
    const when = since(m.path, path);
    if (isNullish(leaf)) return [];
    if (isFilledElsewhere(m, leaf)) return [{ value: m.opaque(span, FILLED_ELSEWHERE), when, spread: true }];
    if (leaf.kind === "native" && leaf.items) return leaf.items().map((item) => ({ value: item, when }));
    const list =
      leaf.kind === "object" && !leaf.class
        ? entryList(m, leaf, span, (key, value) => (leaf.isMap ? m.listOf(span, [key, value]) : key))
        : leaf;
    if (list.kind !== "list") {
      return [{ value: list.kind === "opaque" ? list : derive(m, "items", [list], span), when, spread: true }];
    }
    m.spend(list.items.reduce((steps, item) => steps + 1 + item.when.length, 0));
    return list.items
      .filter((item) => !contradicts(item.when, path))
      .map((item) => ({ ...item, when: [...when, ...unsettled(item.when, path)] }));
  });
}

/** The values of a list whose length and order are certain. */
export function knownItems(m: Machine, value: Value, span: Span): Value[] | undefined {
  if (value.kind !== "list") return undefined;
  const items = itemsOf(m, value, span);
  return items.every(isCertain) ? items.map((item) => item.value) : undefined;
}

export function isCertain(item: Item): boolean {
  return item.when.length === 0 && !item.spread && !item.each;
}

export function concatenate(m: Machine, lists: Value[], span: Span): List {
  return m.list(
    span,
    lists.flatMap((list) => itemsOf(m, list, span)),
  );
}

export function lengthOf(m: Machine, value: Leaf, span: Span): Value {
  if (value.kind === "constant" && typeof value.value === "string") return constant(value.value.length, span);
  const items = knownItems(m, value, span);
  // An empty list from outside a loop may have been filled by an earlier round.
  if (items && value.kind === "list" && value.birth.loops >= m.activity.loops.length)
    return constant(items.length, span);
  return derive(m, "length", [value], span, { role: "length", type: "number" });
}

/** Some item of an unknown collection. */
export function elementOf(m: Machine, collection: Value, span: Span): Opaque {
  if (collection.kind !== "opaque") return m.opaque(span, "it is not known", { keys: keysOf(m, [collection]) });
  const { reason, keys, place, library, detached } = collection;
  return m.opaque(span, reason, { keys, library, detached, place: place && { key: place.key, depth: "inside" } });
}

export function anyItem(m: Machine, list: Value, span: Span): Value {
  const values = itemsOf(m, list, span).map((item) => (item.spread ? elementOf(m, item.value, span) : item.value));
  return values.length > 0 ? anyOf(m, values) : m.opaque(span, "the list is filled elsewhere");
}

/** Runs `visit` for one item, where it is present, and as a loop if it stands for many. */
export function visitItem<T>(m: Machine, item: Item, span: Span, visit: (value: Value) => T): T {
  return m.on([...m.path, ...item.when], () => {
    if (item.spread) return m.repeatedly(item.value, () => visit(elementOf(m, item.value, span)));
    return item.each ? m.repeatedly(item.each, () => visit(item.value)) : visit(item.value);
  });
}

export function unknownPosition(m: Machine, span: Span): Opaque {
  const position = m.opaque(span, "it is a position in a list of unknown length");
  return { ...position, subject: `position${position.subject}` };
}

/** Whether `test` holds for at most one item of a list, as `index === 0` does. */
export function picksOneItem({ subject, equals }: Test): boolean {
  return equals === undefined ? subject.startsWith("equals(position#") : subject.startsWith("position#");
}

export function forEach(m: Machine, list: Value, span: Span, visit: (value: Value, index: Value) => void): void {
  let counted = true;
  itemsOf(m, list, span).forEach((item, position) => {
    counted &&= isCertain(item);
    const index = counted ? constant(position) : unknownPosition(m, span);
    visitItem(m, item, span, (value) => visit(value, index));
  });
}

const COMMON_METHOD = /^(add|set|delete|remove|update|insert|clear)$/;

/** Notes a change inside `target`, which matters if it is part of the state. */
export function noteChange(m: Machine, target: Opaque, span: Span, added: Value[] = [], method = ""): void {
  const { place } = target;
  if (place && place.depth !== "copy" && !target.detached)
    m.activity.mutations.push({
      key: place.key,
      span: spanOf(span),
      kind: place.depth === "value" && COMMON_METHOD.test(method) ? "method" : "nested",
    });
  else if (!target.library) target.keys = keysOf(m, [target, ...added]);
}

/** Many items that each stand for any number become one that stands for them all. */
function condensed(m: Machine, items: Item[], span: Span): Item[] {
  const isVague = ({ value, spread, each }: Item) =>
    spread ? value.kind === "opaque" && !value.place : each !== undefined;
  const vague = items.filter(isVague);
  if (vague.length <= MOST_VAGUE) return items;
  const values = vague.map(({ value, spread }) => (spread ? elementOf(m, value, span) : value));
  const each = derive(m, "items", [m.list(span, vague)], span);
  return [...items.filter((item) => !isVague(item)), { value: widen(m, anyOf(m, values), span), when: [], each }];
}

/** Adds items to a list in place, on the current path. */
export function append(m: Machine, target: Leaf, items: Item[], span: Span, atStart = false): void {
  if (target.kind === "opaque") {
    const values = items.map((item) => item.value);
    noteChange(m, target, span, values);
    if (target.place?.depth === "value") m.activity.grown.set(target.place.key, m.path);
  }
  if (target.kind !== "list") return;
  const { birth } = target;
  if (m.activity.kind === "task" && birth.activity !== m.activity) return scramble(m, target, span);
  const guard = since(birth.path, m.path);
  const each = m.activity.loops.slice(birth.loops).findLast((loop) => loop !== LAST_ROUND);
  const added = items.map((item): Item => ({ ...item, when: [...guard, ...item.when], each: item.each ?? each }));
  target.items = condensed(m, atStart ? added.concat(target.items) : target.items.concat(added), span);
  m.spend(target.items.length >> 4);
}

/** A change in place that is not followed: the collection's contents are unknown from here on. */
export function scramble(
  m: Machine,
  target: Leaf,
  span: Span,
  reason = "it is changed in a way that is not followed",
): void {
  if (target.kind === "opaque") return noteChange(m, target, span);
  if (target.kind !== "list" && target.kind !== "object") return;
  const source = m.opaque(span, reason, { keys: keysOf(m, [target]) });
  if (target.kind === "list") target.items = [{ value: source, when: [], spread: true }];
  else addRest(m, target, source, [], span);
}

function addRest(m: Machine, target: ObjectValue, source: Opaque, when: Path, span: Span): void {
  // The entries stay, but any of them may have been given another value.
  for (const [key, entry] of target.entries) {
    const value = replaceLeaves(entry.value, (leaf) => {
      if (leaf.kind === "absent" || leaf.kind === "deleted" || leaf.kind === "never") return leaf;
      return m.opaque(entry.span, source.reason, { keys: keysOf(m, [leaf, source]) });
    });
    target.entries.set(key, { ...entry, value: widen(m, guarded(when, value, entry.value), span) });
  }
  m.spend(target.entries.size);
  addUnknownEntries(m, target, { source, when, span });
}

export function addUnknownEntries(m: Machine, target: ObjectValue, { source, when, span }: Rest): void {
  // Past a few, unknown sources are not told apart.
  const isVague = (other: Opaque) => !other.role && !other.place && !other.run;
  const vague = target.rest.filter((rest) => isVague(rest.source));
  if (vague.length < MOST_VAGUE || !isVague(source)) {
    target.rest = [...target.rest, { source, when, span }];
    return;
  }
  const merged = m.opaque(span, source.reason, { keys: keysOf(m, [source, ...vague.map((rest) => rest.source)]) });
  target.rest = [...target.rest.filter((rest) => !vague.includes(rest)), { source: merged, when: [], span }];
}

/** Copies the entries of `source` into `target`, as a spread does. */
export function copyInto(m: Machine, target: ObjectValue, source: Value, span: Span): void {
  for (const { value, path } of alternatives(m, source)) {
    const when = since(target.birth.path, path);
    if (value.kind === "constant") continue;
    if (value.kind === "native" && value.asObject) {
      const members = value.asObject(m, span);
      m.on(path, () => copyInto(m, target, members, span));
      continue;
    }
    if (value.kind !== "object") {
      addRest(m, target, value.kind === "opaque" ? value : derive(m, "entries", [value], span), when, span);
      continue;
    }
    for (const rest of value.rest) {
      m.spend(1 + rest.when.length);
      if (contradicts(rest.when, path)) continue;
      addRest(m, target, rest.source, [...when, ...unsettled(rest.when, path)], value.isState ? span : rest.span);
    }
    m.spend(value.entries.size);
    for (const [key, entry] of [...value.entries]) {
      const old = target.entries.get(key)?.value ?? ABSENT;
      const kept = (leaf: Leaf) => leaf === ABSENT || (leaf.kind === "deleted" && old !== ABSENT);
      const copied = replaceLeaves(entry.value, (leaf) => (kept(leaf) ? old : leaf));
      target.entries.set(key, { ...entry, value: widen(m, guarded(when, copied, old), span) });
      if (target.isState) m.activity.mutations.push({ key, span: spanOf(span), kind: "assign" });
    }
  }
}

/** A list with one item, made by `make`, for each entry of an object. */
export function entryList(m: Machine, object: Value, span: Span, make: (key: Value, value: Value) => Value): Value {
  return mapChoice(m, object, span, (leaf) => {
    if (leaf.kind === "native" && leaf.asObject) return entryList(m, leaf.asObject(m, span), span, make);
    if (isFilledElsewhere(m, leaf)) return m.opaque(span, FILLED_ELSEWHERE, { type: "list" });
    if (leaf.kind !== "object") return derive(m, `entries@${span.start}`, [leaf], span, { type: "list" });
    const items: Item[] = [];
    for (const [name, entry] of leaf.entries) {
      const key = constant(name, entry.key);
      if (leavesOf(entry.value).every(({ kind }) => kind !== "absent" && kind !== "deleted")) {
        items.push({ value: make(key, entry.value), when: [] });
        continue;
      }
      for (const { value, path } of alternatives(m, entry.value)) {
        if (value.kind !== "absent" && value.kind !== "deleted")
          items.push({ value: make(key, value), when: since(m.path, path) });
      }
    }
    for (const { source, when } of leaf.rest) {
      if (source.role === "state") m.activity.readsUnknown = true;
      items.push({ value: make(elementOf(m, source, span), elementOf(m, source, span)), when, each: source });
    }
    return m.list(span, items);
  });
}
