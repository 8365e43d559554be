// What changed between two recorded values, as lines of bounded size.
import {
  type Diff,
  diff,
  equal,
  type KeyChange,
  type ListChange,
  preview,
  readMessage,
  type Values,
} from "../../recording";
import type { Ref } from "../../runtime/protocol";
import type { Line, Mark, Page, Parts, Span } from "../view";
import { clip, count, lineOf, PAGE_SIZE, pageOf, partsOf, showMessage, sizeOf, characterBoundary } from "./lines";

/** How many lines start open at each level of nesting, so that a change fits one screen. The user opens the rest. */
const OPEN_LINES = [12, 6, 4];
/** Unchanged characters on each side of a change in a text: about a line, which is enough to find the place. */
const CONTEXT_WIDTH = 60;
/** A changed passage is cut after about a paragraph. The line opens into the whole text. */
const CHANGED_TEXT_WIDTH = 600;
/** A text with more changed pieces than this has been rewritten, and marking each would not help. */
const MAX_SPANS = 60;
/** More items than this do not fit a row of the timeline, so the rest are counted. */
const SUMMARY_ITEMS = 3;
/** The characters that fit such a row. */
const SUMMARY_WIDTH = 80;
/** The new value gets more of the row than the old one, which an earlier row shows too. */
const NEW_VALUE_WIDTH = 50;
/** Enough keys to fill that width, so that an object with thousands of changes is not listed whole. */
const SUMMARY_KEYS = 20;

/** `value`, marked with how it differs from `old`. */
export function differenceOf(values: Values, old: Ref | undefined, value: Ref | undefined, depth = 0): Line {
  const line = lineOf(values, value);
  const changes = diff(values, old, value);
  if (changes.kind === "same" || value === undefined) return line;
  const mark = old === undefined ? "added" : "changed";
  const message = showMessage(values, value);
  const oldMessage = old === undefined ? undefined : readMessage(values, old);
  if (message && old !== undefined && oldMessage && oldMessage.id === readMessage(values, value, 0)?.id) {
    const words = diff(values, oldMessage.content, readMessage(values, value)!.content);
    const whole = [
      { text: clip(oldMessage.content, CHANGED_TEXT_WIDTH), mark: "removed" } as const,
      { text: "\n" },
      ...added(message.content),
    ];
    const content = words.kind === "same" ? message.content : words.kind === "text" ? spansOf(words) : whole;
    return { mark, shown: { ...message, content }, parts: { old, value } };
  }
  if (changes.kind === "text") return { ...line, mark, shown: { kind: "string", spans: spansOf(changes) } };
  if (message || !("changes" in changes) || changes.changes.length === 0) {
    // At the top, the old value has a line of its own.
    return { ...line, mark, was: depth > 0 && old !== undefined ? lineOf(values, old).shown : undefined };
  }
  const size = OPEN_LINES[depth];
  return {
    mark: depth > 0 ? mark : undefined,
    shown: sizeOf(values, value),
    parts: { old: old ?? null, value },
    opened: size ? pageOfChanges(values, changes, old ?? null, value, { offset: 0, size, depth }) : undefined,
  };
}

/** A page of what any line opens into. A null `old` stands for no value. */
export function openParts(values: Values, parts: Parts, offset: number): Page<Line> {
  if ("old" in parts) {
    const changes = diff(values, parts.old ?? undefined, parts.value);
    return pageOfChanges(values, changes, parts.old, parts.value, { offset, size: PAGE_SIZE, depth: 1 });
  }
  if (!("shares" in parts)) return partsOf(values, parts, offset);
  const old = values.entries(parts.shares);
  const shared = [...values.entries(parts.value)].filter(([key, value]) => equal(values, old.get(key), value));
  return pageOf(shared, offset, PAGE_SIZE, ([key, value]) => lineOf(values, value, key));
}

/** The change in a few words. */
export function summarise(values: Values, old: Ref | undefined, value: Ref | undefined): string {
  const changes = diff(values, old, value);
  if (changes.kind === "same") return "unchanged";
  if (changes.kind === "object") {
    const keys = changes.changes.slice(0, SUMMARY_KEYS).map(({ key }) => clip(key, SUMMARY_WIDTH / 2));
    return clip(`changed ${keys.join(", ")}`, SUMMARY_WIDTH);
  }
  if (changes.kind !== "list" && changes.kind !== "messages") {
    return `${preview(values, old, SUMMARY_WIDTH - NEW_VALUE_WIDTH)} → ${preview(values, value, NEW_VALUE_WIDTH)}`;
  }
  const kinds = new Set(changes.changes.map(({ change }) => change).filter((change) => change !== "same"));
  const summaries = [...kinds].map((kind) => {
    const stretches = changes.changes.filter(({ change }) => change === kind);
    const total = stretches.reduce((sum, stretch) => sum + stretch.count, 0);
    const items = stretches.slice(0, SUMMARY_ITEMS).flatMap(({ oldStart, start, count: size }) => {
      const [list, from] = kind === "removed" ? [old, oldStart] : [value, start];
      return values.items(list ?? null, from, from + Math.min(size, SUMMARY_ITEMS));
    });
    const shown = items.slice(0, SUMMARY_ITEMS).map((item) => preview(values, item, SUMMARY_WIDTH));
    return `${kind} ${shown.join(", ")}${total > shown.length ? ` and ${total - shown.length} more` : ""}`;
  });
  return summaries.join("; ") || preview(values, value, NEW_VALUE_WIDTH);
}

interface Window {
  offset: number;
  size: number;
  depth: number;
}

function pageOfChanges(values: Values, changes: Diff, old: Ref, value: Ref, window: Window): Page<Line> {
  const { offset, size, depth } = window;
  if (changes.kind === "object") {
    const items = changes.changes.slice(offset, offset + size).map((change) => keyLine(values, change, depth));
    const total = changes.changes.length + (changes.unchanged > 0 ? 1 : 0);
    if (changes.unchanged > 0 && offset + size >= total) {
      items.push({
        shown: { kind: "fold", text: count(changes.unchanged, "unchanged key") },
        parts: { value, shares: old },
      });
    }
    return { items, total };
  }
  const items: Line[] = [];
  let total = 0;
  const stretches = changes.kind === "list" || changes.kind === "messages" ? changes.changes : [];
  for (const stretch of stretches) {
    const folded = stretch.change === "same" && stretch.count > 1;
    const lines = folded ? 1 : stretch.count;
    for (let index = Math.max(0, offset - total); index < lines && items.length < size; index++) {
      const noun = changes.kind === "messages" ? "unchanged message" : "unchanged item";
      items.push(folded ? fold(value, stretch, noun) : itemLine(values, old, value, stretch, index, depth));
    }
    total += lines;
  }
  return { items, total };
}

function keyLine(values: Values, { change, key, old, value }: KeyChange, depth: number): Line {
  if (change === "changed") return { ...differenceOf(values, old, value, depth + 1), label: clip(key, CONTEXT_WIDTH) };
  return { ...lineOf(values, change === "added" ? value : old, key), mark: change };
}

function fold(value: Ref, { start, count: items }: ListChange, noun: string): Line {
  return { shown: { kind: "fold", text: count(items, noun) }, parts: { value, from: start, to: start + items } };
}

function itemLine(values: Values, old: Ref, value: Ref, stretch: ListChange, index: number, depth: number): Line {
  const [oldAt, at] = [stretch.oldStart + index, stretch.start + index];
  const before = () => values.items(old, oldAt, oldAt + 1)[0];
  const after = () => values.items(value, at, at + 1)[0];
  const marked = (item: Ref | undefined, place: number, mark?: Mark) => ({ ...lineOf(values, item, `${place}`), mark });
  switch (stretch.change) {
    case "same":
      return marked(after(), at);
    case "added":
      return marked(after(), at, "added");
    case "removed":
      return marked(before(), oldAt, "removed");
    case "edited":
    case "replaced":
      return { ...differenceOf(values, before(), after(), depth + 1), label: `${at}` };
  }
}

function added(spans: Span[]): Span[] {
  return spans.map(({ text }) => ({ text, mark: "added" }));
}

/** The changed words, with a little of the unchanged text on either side. */
export function spansOf({ changes }: Extract<Diff, { kind: "text" }>): Span[] {
  const spans = changes.slice(0, MAX_SPANS).map(({ change, text }, index): Span => {
    if (change !== "same") return { text: clip(text, CHANGED_TEXT_WIDTH), mark: change };
    if (text.length <= 3 * CONTEXT_WIDTH) return { text };
    const head = index === 0 ? "" : text.slice(0, characterBoundary(text, CONTEXT_WIDTH));
    const tail = index === changes.length - 1 ? "" : text.slice(characterBoundary(text, text.length - CONTEXT_WIDTH));
    return { text: `${head} … ${tail}` };
  });
  return changes.length > MAX_SPANS ? [...spans, { text: " … (and more changes)" }] : spans;
}
