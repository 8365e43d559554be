import type { Ref, ValueNode } from "../../runtime/protocol";
import { RecordingError } from "../model";

type NodeOf<Kind extends ValueNode["kind"]> = Extract<ValueNode, { kind: Kind }>;
type Sequence = NodeOf<"list" | "set" | "map">;

/** Previews read only this many items or characters, so they need not walk a long chain of bases. */
const HEAD_LENGTH = 256;
const CACHED_OBJECTS = 64;

/**
 * Every value of a recording. A list, object or text may build on an earlier one, thousands deep, so nothing here
 * recurses, and nothing but a few objects is kept in its expanded form.
 */
export class Values {
  private readonly nodes: ValueNode[] = [];
  private readonly lengths: number[] = [];
  /** For a list or text, the earliest node in its chain that starts with the same `HEAD_LENGTH` items. */
  private readonly heads: number[] = [];
  private readonly objects = new Map<number, ReadonlyMap<string, Ref>>();

  get count(): number {
    return this.nodes.length;
  }

  /** `node` may refer only to nodes that were added before it. */
  add(node: ValueNode): void {
    const base = "base" in node ? node.base : undefined;
    const available = base === undefined ? 0 : this.lengths[base]!;
    const kept = ("keep" in node ? node.keep : undefined) ?? available;
    if (base !== undefined && this.nodes[base]?.kind !== node.kind) {
      throw new RecordingError(`a value of kind ${node.kind} builds on one of another kind`);
    }
    if (kept > available) throw new RecordingError("a list keeps more items than its base has");
    this.heads.push(kept >= HEAD_LENGTH ? this.heads[base!]! : this.count);
    this.lengths.push(kept + ownLength(node));
    this.nodes.push(node);
  }

  /** Undefined for a scalar. A node with a `base` holds only a part of its value: use the methods below. */
  node(ref: Ref | undefined): ValueNode | undefined {
    return Array.isArray(ref) ? this.nodes[ref[0]] : undefined;
  }

  /** The number of items, entries or characters; 0 for anything else. */
  size(ref: Ref): number {
    if (!Array.isArray(ref)) return typeof ref === "string" ? ref.length : 0;
    return this.node(ref)?.kind === "object" ? this.entries(ref).size : this.lengths[ref[0]]!;
  }

  /** The items of a list or set from `start` up to `end`; none for anything else. */
  items(ref: Ref, start = 0, end = Infinity): Ref[] {
    const kind = this.node(ref)?.kind;
    return kind === "list" || kind === "set" ? (this.slice(ref as [number], start, end) as Ref[]) : [];
  }

  /** The keys and values of a map from `start` up to `end`; none for anything else. */
  pairs(ref: Ref, start = 0, end = Infinity): [Ref, Ref][] {
    return this.node(ref)?.kind === "map" ? (this.slice(ref as [number], start, end) as [Ref, Ref][]) : [];
  }

  /** The entries of an object; none for anything else. */
  entries(ref: Ref): ReadonlyMap<string, Ref> {
    const top = this.node(ref);
    if (top?.kind !== "object" || !Array.isArray(ref)) return new Map();
    const cached = this.objects.get(ref[0]);
    if (cached) return cached;
    const layers: NodeOf<"object">[] = [];
    let index: number | undefined = ref[0];
    while (index !== undefined && !this.objects.has(index)) {
      layers.push(this.nodes[index] as NodeOf<"object">);
      index = layers.at(-1)!.base;
    }
    const entries = new Map(index === undefined ? undefined : this.objects.get(index));
    for (const layer of layers.reverse()) for (const [key, value] of layer.entries) entries.set(key, value);
    if (top.base !== undefined || entries.size > HEAD_LENGTH) {
      this.objects.set(ref[0], entries);
      if (this.objects.size > CACHED_OBJECTS) this.objects.delete(this.objects.keys().next().value!);
    }
    return entries;
  }

  /** A string, short or long, up to `end` and from `start`. Undefined for anything else. */
  text(ref: Ref | undefined, end = Infinity, start = 0): string | undefined {
    if (typeof ref === "string") return ref.slice(start, end);
    if (this.node(ref)?.kind !== "text" || !Array.isArray(ref)) return undefined;
    const pieces: string[] = [];
    let index = end <= HEAD_LENGTH ? this.heads[ref[0]] : ref[0];
    while (index !== undefined) {
      const node = this.nodes[index] as NodeOf<"text">;
      const offset = this.lengths[index]! - node.text.length;
      if (end > offset) pieces.push(node.text.slice(Math.max(0, start - offset), end - offset));
      index = offset > start ? node.base : undefined;
    }
    return pieces.reverse().join("");
  }

  /** How many leading items two lists, sets, maps or texts share because one builds on the other. They may have more in common. */
  sharedPrefix(a: Ref, b: Ref): number {
    if (!Array.isArray(a) || !Array.isArray(b)) return 0;
    let [earlier, later] = [a[0], b[0]];
    let shared = Math.min(this.size(a), this.size(b));
    while (earlier !== later && shared > 0) {
      if (earlier > later) [earlier, later] = [later, earlier];
      const node = this.nodes[later] as Sequence;
      if (node.base === undefined) return 0;
      shared = Math.min(shared, this.lengths[later]! - ownLength(node));
      later = node.base;
    }
    return shared;
  }

  private slice([top]: [number], start: number, end: number): unknown[] {
    let missing = Math.min(end, this.lengths[top]!);
    const slice = new Array<unknown>(Math.max(0, missing - start));
    for (let index = top; missing > start;) {
      if (missing <= HEAD_LENGTH) index = this.heads[index]!;
      const node = this.nodes[index] as Sequence;
      const own = node.kind === "map" ? node.entries : node.items;
      const kept = this.lengths[index]! - own.length;
      for (; missing > Math.max(kept, start); missing--) slice[missing - 1 - start] = own[missing - 1 - kept];
      index = node.base!;
    }
    return slice;
  }
}

function ownLength(node: ValueNode): number {
  if (node.kind === "list" || node.kind === "set") return node.items.length;
  if (node.kind === "map") return node.entries.length;
  return node.kind === "text" ? node.text.length : 0;
}
