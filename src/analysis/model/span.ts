import type { Span } from "./graph";

/** A span as editors show it. Lines and columns start at 1, and columns count UTF-16 units. */
export interface Place {
  /** An absolute path with `/`. */
  file: string;
  /** In a notebook: from 1, counting all cells. The lines then count within the cell. */
  cell?: number;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** Copies only the position, so that a graph does not keep a syntax tree alive. */
export function spanOf({ file, start, end }: Span): Span {
  return { file, start, end };
}

export function spanId({ file, start, end }: Span): string {
  return `${file}:${start}-${end}`;
}

export function sameSpan(a: Span, b: Span): boolean {
  return a.start === b.start && a.end === b.end && a.file === b.file;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

/** Whether the spans overlap, or one ends where the other starts. */
export function touches(a: Span, b: Span): boolean {
  return a.file === b.file && a.start <= b.end && b.start <= a.end;
}
