import { diffArrays, diffWordsWithSpace } from "diff";
import { commonLength } from "../common/common-length";
import type { Ref } from "../runtime/protocol";
import { equal } from "./values/equal";
import { isConversation, readMessage } from "./values/messages";
import type { Values } from "./values/store";

/** A run of items. `oldStart` and `start` are indexes into the old and the new list: read the items a page at a time. */
export interface ListChange {
  /** `edited`: a message with the same id and other content. For it and `replaced`, the items pair up in order. */
  change: "same" | "added" | "removed" | "replaced" | "edited";
  oldStart: number;
  start: number;
  count: number;
}

export interface KeyChange {
  change: "added" | "removed" | "changed";
  key: string;
  old?: Ref;
  value?: Ref;
}

export interface TextChange {
  change: "same" | "added" | "removed";
  text: string;
}

export type Diff =
  /** `replaced`: the two have no parts to compare. */
  | { kind: "same" | "replaced" }
  | { kind: "list" | "messages"; changes: ListChange[] }
  | { kind: "object"; changes: KeyChange[]; unchanged: number }
  | { kind: "text"; changes: TextChange[] };

/** Shorter strings read better whole. */
const LONG_TEXT = 40;
/** A change is widened to whole words. A longer run without a space is data, such as base64, and is left split. */
const LONGEST_WORD = 100;
/** Of a start that one text takes over from the other, only this much of the end is read and reported. */
const SHARED_TEXT = 10_000;

/** Finding the shortest edit takes the square of its length. Past this, the differing part counts as replaced. */
const MAX_EDITS = 400;
/** Splitting more text than this into words would hold up a view for seconds. */
const MAX_SPLIT_CHARACTERS = 1_000_000;

/** What changed from `old` to `value`, one level deep. A list or object that is new has all its parts added. */
export function diff(values: Values, old: Ref | undefined, value: Ref | undefined): Diff {
  if (equal(values, old, value)) return { kind: "same" };
  if (value === undefined) return { kind: "replaced" };
  const kind = values.node(value)?.kind;
  if (old === undefined || values.node(old)?.kind === kind) {
    if (kind === "list" || kind === "set") return diffLists(values, old ?? null, value);
    if (kind === "object") return diffObjects(values, old ?? null, value);
  }
  const start = Math.max(0, values.sharedPrefix(old ?? null, value) - SHARED_TEXT);
  const [before, after] = [values.text(old, Infinity, start), values.text(value, Infinity, start)];
  if (!before || !after || Math.max(before.length, after.length) < LONG_TEXT) return { kind: "replaced" };
  return diffTexts(before, after);
}

function diffLists(values: Values, old: Ref, value: Ref): Diff {
  const kind = isConversation(values, value) || isConversation(values, old) ? "messages" : "list";
  const shared = values.sharedPrefix(old, value);
  const [before, after] = [values.items(old, shared), values.items(value, shared)];
  const same = (a: Ref | undefined, b: Ref | undefined): boolean => equal(values, a, b);
  const idOf = (item: Ref): string | undefined => readMessage(values, item, 0)?.id;
  const keyed = (items: Ref[]): Item[] => items.map((ref) => ({ ref, id: idOf(ref) }));

  const changes: ListChange[] = [];
  let [oldStart, start] = [0, 0];
  const push = (change: ListChange["change"], count: number): void => {
    const last = changes.at(-1);
    if (last?.change === change) last.count += count;
    else if (count > 0) changes.push({ change, oldStart, start, count });
    if (change !== "added") oldStart += count;
    if (change !== "removed") start += count;
  };

  push("same", shared);
  const matches = (a: Item, b: Item): boolean => (a.id && b.id ? a.id === b.id : same(a.ref, b.ref));
  for (const { matched, removed, added } of align(keyed(before), keyed(after), matches)) {
    for (let left = matched; left > 0; left--) {
      push(same(before[oldStart - shared], after[start - shared]) ? "same" : "edited", 1);
    }
    const replaced = kind === "list" ? Math.min(removed, added) : 0;
    push("replaced", replaced);
    push("removed", removed - replaced);
    push("added", added - replaced);
  }
  return { kind, changes };
}

interface Item {
  ref: Ref;
  id?: string;
}

/** Items that match, followed by some that do not. */
interface Stretch {
  matched: number;
  removed: number;
  added: number;
}

function align(before: Item[], after: Item[], matches: (a: Item, b: Item) => boolean): Stretch[] {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && matches(before[head]!, after[head]!)) head++;
  while (head + tail < most && matches(before.at(-1 - tail)!, after.at(-1 - tail)!)) tail++;
  const [left, right] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const edits = diffArrays(left, right, { comparator: matches, maxEditLength: MAX_EDITS });
  const stretches = [{ matched: head, removed: edits ? 0 : left.length, added: edits ? 0 : right.length }];
  for (const { added, removed, count } of edits ?? []) {
    if (added || removed) stretches.at(-1)![added ? "added" : "removed"] += count;
    else stretches.push({ matched: count, removed: 0, added: 0 });
  }
  return [...stretches, { matched: tail, removed: 0, added: 0 }];
}

function diffObjects(values: Values, old: Ref, value: Ref): Diff {
  const [before, after] = [values.entries(old), values.entries(value)];
  const changes: KeyChange[] = [];
  for (const [key, now] of after) {
    const was = before.get(key);
    if (was === undefined) changes.push({ change: "added", key, value: now });
    else if (!equal(values, was, now)) changes.push({ change: "changed", key, old: was, value: now });
  }
  const unchanged = after.size - changes.length;
  for (const [key, was] of before) if (!after.has(key)) changes.push({ change: "removed", key, old: was });
  return changes.length > 0 ? { kind: "object", changes, unchanged } : { kind: "replaced" };
}

/** Only the part between the common start and end is split into words, so a small edit to a huge text is quick. */
function diffTexts(before: string, after: string): Diff {
  const most = Math.min(before.length, after.length);
  let head = commonLength(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  if (head < most) head -= /\S*$/.exec(before.slice(Math.max(0, head - LONGEST_WORD), head))![0].length;
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  let tail = commonLength(most - head, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  tail -= /^\S*/.exec(fromEnd(before, Math.max(0, tail - LONGEST_WORD), tail))![0].length;
  const [left, right] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const words =
    left && right && left.length + right.length < MAX_SPLIT_CHARACTERS
      ? diffWordsWithSpace(left, right, { maxEditLength: MAX_EDITS })
      : undefined;
  const middle: TextChange[] = words?.map(({ added, removed, value }) => ({
    change: added ? "added" : removed ? "removed" : "same",
    text: value,
  })) ?? [
    { change: "removed", text: left },
    { change: "added", text: right },
  ];
  const changes: TextChange[] = [
    { change: "same", text: before.slice(0, head) },
    ...middle,
    { change: "same", text: before.slice(before.length - tail) },
  ];
  return { kind: "text", changes: changes.filter(({ text }) => text) };
}
