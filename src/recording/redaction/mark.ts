import { counted } from "../../common/wording";

/** Stands in the place of a secret, as a whole value or within a text. */
export const REDACTED = "[redacted]";

export function redactionNotice(count: number): string {
  return `${counted(count, "secret")} ${count === 1 ? "was" : "were"} redacted.`;
}

/** The part of a text from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** The same parts in order, with those that touch made into one. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start > last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { start: last.start, end: span.end };
  }
  return merged;
}
