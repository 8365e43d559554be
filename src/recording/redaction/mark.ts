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

/** `spans` are in order, and count within `pieces` joined. Each is marked in the piece where it starts. */
export function redactPieces(pieces: string[], spans: Span[]): string[] {
  let offset = 0;
  let next = 0;
  return pieces.map((piece) => {
    const [from, to] = [offset, (offset += piece.length)];
    let result = "";
    let done = 0;
    for (let span; (span = spans[next]) && span.start < to; next++) {
      if (span.start >= from) result += piece.slice(done, span.start - from) + REDACTED;
      done = span.end - from;
      if (span.end > to) break;
    }
    return result + piece.slice(done);
  });
}
