// Redacts long texts. A text that builds on another still does so afterwards, and only its new parts are searched.
import type { Copy, ValueNode } from "../../runtime/protocol";
import type { Values } from "../values/store";
import { mergeSpans, REDACTED, type Span } from "./mark";
import type { Secrets } from "./secrets";

type TextNode = Extract<ValueNode, { kind: "text" }>;

/** The part of a text from `start` up to `end` is also in its base, `shift` characters further on. */
interface Shared extends Span {
  shift: number;
}

/** More than the longest name, or URL up to its `@`, that can give away a secret next to it. */
const CONTEXT = 400;
/** A name that is cut at its start can look like another, as `max_token` does, so a match this early is dropped. */
const CUT_NAME = 80;
/** Readers hold a line in memory several times over, so a very long text is written in pieces, as the probes do. */
const PIECE_LENGTH = 1 << 20;
/** About 50 MB. Each version of a growing log lists all its secrets, and only the latest versions are built on. */
const REMEMBERED_SPANS = 1_000_000;

export class TextRedactor {
  /** For the texts that have secrets, oldest first. */
  private readonly spans = new Map<number, Span[]>();
  private readonly forgotten = new Set<number>();
  private spanCount = 0;

  constructor(
    private readonly values: Values,
    private readonly secrets: Secrets,
    /** The number of the redacted copy of a text, if one was written. */
    private readonly copyOf: (id: number) => number | undefined,
    private readonly write: (node: ValueNode) => number,
  ) {}

  /** Writes the text numbered `id` without its secrets, and returns the copy's number. */
  copy(id: number): number {
    const { base, shared } = this.findBase(id);
    const baseSpans = (base !== undefined && this.spans.get(base)) || [];
    const inherited = shared.flatMap((part) => spansWithin(baseSpans, part));
    const spans = mergeSpans([...inherited, ...this.searchNewParts(id, shared, inherited)]);
    this.remember(id, spans);
    const { text, copies } = this.assemble(id, spans, shared, baseSpans);
    if (copies.length > 0) return this.write({ kind: "text", base: this.copyOf(base!), copies, text });
    let written: number | undefined;
    for (let start = 0; written === undefined || start < text.length; start += PIECE_LENGTH) {
      written = this.write({ kind: "text", base: written, text: text.slice(start, start + PIECE_LENGTH) });
    }
    return written;
  }

  /** The nearest base that was written. One that no event refers to is passed over: it may end in half a secret. */
  private findBase(id: number): { base?: number; shared: Shared[] } {
    let shared: Shared[] = [{ start: 0, end: this.values.size([id]), shift: 0 }];
    for (let node = this.node(id); node.base !== undefined && shared.length > 0; node = this.node(node.base)) {
      const ofBase = sharedParts(node, this.values.size([node.base]));
      shared = shared.flatMap((part) => compose(part, ofBase));
      if (this.forgotten.has(node.base)) break;
      if (this.copyOf(node.base) !== undefined) return { base: node.base, shared };
    }
    return { shared: [] };
  }

  private searchNewParts(id: number, shared: Shared[], inherited: Span[]): Span[] {
    const length = this.values.size([id]);
    const margin = CUT_NAME + Math.max(CONTEXT, this.secrets.known.longest);
    const windows = [...shared, { start: length }].map(({ start: end }, index) => {
      const start = shared[index - 1]?.end ?? 0;
      // A secret that goes on in the new part is searched from its start, where its name is.
      const from = inherited.findLast((span) => span.end === start)?.start ?? start;
      return { start: Math.max(0, from - margin), end: Math.min(length, end + margin) };
    });
    return mergeSpans(windows).flatMap(({ start, end }) => {
      const accept = (span: Span): boolean => start === 0 || span.start >= CUT_NAME;
      const found = this.secrets.find(this.values.text([id], end, start)!, end === length, accept);
      return found.map((span) => ({ start: start + span.start, end: start + span.end }));
    });
  }

  /** Whatever is plain in the new text is also plain in its base, since it inherits every secret of the base. */
  private assemble(id: number, spans: Span[], shared: Shared[], baseSpans: Span[]): { text: string; copies: Copy[] } {
    const place = placeAfterRedaction(baseSpans);
    const baseEnds = new Map(baseSpans.map(({ start, end }) => [start, end]));
    const copies: Copy[] = [];
    let text = "";
    let next = 0;
    const copy = (start: number, end: number): void => {
      const last = copies.at(-1);
      if (last?.[0] === text.length && last[2] === place(start)) last[2] = place(end);
      else copies.push([text.length, place(start), place(end)]);
    };
    const partAt = (position: number): Shared | undefined => {
      while (next < shared.length && shared[next]!.end <= position) next++;
      return shared[next];
    };
    const addPlain = (from: number, to: number): void => {
      for (let start = from, end; start < to; start = end) {
        const part = partAt(start);
        const isShared = part !== undefined && part.start <= start;
        end = Math.min(to, isShared ? part.end : (part?.start ?? to));
        if (isShared) copy(start + part.shift, end + part.shift);
        else text += this.values.text([id], end, start)!;
      }
    };
    let done = 0;
    for (const { start, end } of spans) {
      addPlain(done, start);
      const shift = partAt(start)?.shift;
      if (shift !== undefined && baseEnds.get(start + shift) === end + shift) copy(start + shift, end + shift);
      else text += REDACTED;
      done = end;
    }
    addPlain(done, this.values.size([id]));
    return { text, copies };
  }

  private remember(id: number, spans: Span[]): void {
    if (spans.length === 0) return;
    for (const [oldest, { length }] of this.spans) {
      if (this.spanCount < REMEMBERED_SPANS) break;
      this.spans.delete(oldest);
      this.forgotten.add(oldest);
      this.spanCount -= length;
    }
    this.spanCount += spans.length - (this.spans.get(id)?.length ?? 0);
    this.spans.set(id, spans);
  }

  private node(id: number): TextNode {
    return this.values.node([id]) as TextNode;
  }
}

function sharedParts({ copies }: TextNode, baseLength: number): Shared[] {
  let copied = 0;
  return (copies ?? [[0, 0, baseLength]]).map(([at, from, to]) => {
    const start = at + copied;
    copied += to - from;
    return { start, end: at + copied, shift: from - start };
  });
}

/** What `part` shares with the base of its base. */
function compose(part: Shared, ofBase: Shared[]): Shared[] {
  return ofBase
    .map(({ start, end, shift }) => ({
      start: Math.max(part.start, start - part.shift),
      end: Math.min(part.end, end - part.shift),
      shift: part.shift + shift,
    }))
    .filter(({ start, end }) => start < end);
}

/** The base's secrets that lie in `part`, at their places in the new text. */
function spansWithin(baseSpans: Span[], part: Shared): Span[] {
  return baseSpans
    .map(({ start, end }) => ({
      start: Math.max(part.start, start - part.shift),
      end: Math.min(part.end, end - part.shift),
    }))
    .filter(({ start, end }) => start < end);
}

/** Gives the position in a redacted text of one in the original that is not inside a secret. */
function placeAfterRedaction(spans: Span[]): (position: number) => number {
  const growth = [0];
  for (const { start, end } of spans) growth.push(growth.at(-1)! + REDACTED.length - (end - start));
  return (position) => {
    let [low, high] = [0, spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (spans[middle]!.end <= position) low = middle + 1;
      else high = middle;
    }
    return position + growth[low]!;
  };
}
