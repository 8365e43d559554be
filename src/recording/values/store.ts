import type { Copy, Ref, ValueNode } from "../../runtime/protocol";
import { RecordingError } from "../model";
import { cut, join, leaf, pieces, type Rope } from "./rope";

type Sequence = Extract<ValueNode, { base?: number }>;
type ObjectNode = Extract<ValueNode, { kind: "object" }>;
type Content = string | unknown[];

/** Copies can double a value with each node, so a damaged file could ask for more than a Map or a string can hold. */
const MAX_ITEMS = 2 ** 24;
const MAX_CHARACTERS = 2 ** 29 - 24;

/** A view reads the same few objects again and again. Smaller ones are as quick to expand as to look up. */
const CACHED_OBJECTS = 64;
const SMALL_OBJECT = 256;

/**
 * Every value of a recording. A container or text may build on an earlier one, thousands deep. Such a value is kept as
 * a rope that shares its parts with the base, so reading it never walks the chain.
 */
export class Values {
  private readonly nodes: ValueNode[] = [];
  private readonly ropes = new Map<number, Rope<Content>>();
  private readonly objects = new Map<number, ReadonlyMap<string, Ref>>();

  get count(): number {
    return this.nodes.length;
  }

  /** `node` may refer only to nodes that were added before it. */
  add(node: ValueNode): void {
    if (isSequence(node) && node.base !== undefined) {
      if (this.nodes[node.base]?.kind !== node.kind) {
        throw new RecordingError(`a value of kind ${node.kind} builds on one of another kind`);
      }
      if (!isOverlay(node)) this.ropes.set(this.count, this.assemble(node, this.rope(node.base)));
    } else if (("keep" in node && node.keep) || ("copies" in node && node.copies?.length)) {
      throw new RecordingError("a value takes items from a base that it does not name");
    }
    this.nodes.push(node);
  }

  /** Undefined for a scalar. A node with a `base` holds only a part of its value: use the methods below. */
  node(ref: Ref | undefined): ValueNode | undefined {
    return Array.isArray(ref) ? this.nodes[ref[0]] : undefined;
  }

  /** The number of items, entries or characters; 0 for anything else. */
  size(ref: Ref): number {
    if (!Array.isArray(ref)) return typeof ref === "string" ? ref.length : 0;
    const node = this.nodes[ref[0]]!;
    if (!isSequence(node)) return 0;
    return isOverlay(node) ? this.entries(ref).size : (this.ropes.get(ref[0]) ?? ownContent(node)).length;
  }

  /** The items of a list or set from `start` up to `end`; none for anything else. */
  items(ref: Ref, start = 0, end = Infinity): Ref[] {
    return this.slice(ref, this.node(ref)?.kind === "set" ? "set" : "list", start, end);
  }

  /** The keys and values of a map from `start` up to `end`; none for anything else. */
  pairs(ref: Ref, start = 0, end = Infinity): [Ref, Ref][] {
    return this.slice(ref, "map", start, end);
  }

  /** The keys and values of an object from `start` up to `end`; none for anything else. */
  fields(ref: Ref, start = 0, end = Infinity): [string, Ref][] {
    return this.slice(ref, "object", start, end);
  }

  /** All the entries of an object, by key; none for anything else. */
  entries(ref: Ref): ReadonlyMap<string, Ref> {
    if (this.node(ref)?.kind !== "object" || !Array.isArray(ref)) return new Map();
    const cached = this.objects.get(ref[0]);
    if (cached) return cached;
    const overlays: ObjectNode[] = [];
    let index = ref[0];
    while (isOverlay(this.nodes[index]!) && !this.objects.has(index)) {
      overlays.push(this.nodes[index] as ObjectNode);
      index = overlays.at(-1)!.base!;
    }
    const entries = new Map(this.objects.get(index) ?? this.fields([index]));
    for (const overlay of overlays.reverse()) for (const [key, value] of overlay.entries) entries.set(key, value);
    if (overlays.length > 0 || entries.size > SMALL_OBJECT) {
      this.objects.set(ref[0], entries);
      if (this.objects.size > CACHED_OBJECTS) this.objects.delete(this.objects.keys().next().value!);
    }
    return entries;
  }

  /** A string, short or long, up to `end` and from `start`. Undefined for anything else. */
  text(ref: Ref | undefined, end = Infinity, start = 0): string | undefined {
    if (typeof ref === "string") return ref.slice(start, end);
    if (this.node(ref)?.kind !== "text" || !Array.isArray(ref)) return undefined;
    return (pieces(this.rope(ref[0]), start, end) as string[]).join("");
  }

  /** How many leading items two containers or texts share because one builds on the other. They may have more in common. */
  sharedPrefix(a: Ref, b: Ref): number {
    if (!Array.isArray(a) || !Array.isArray(b)) return 0;
    let [earlier, later] = [a[0], b[0]];
    let shared = Math.min(this.size(a), this.size(b));
    while (earlier !== later && shared > 0) {
      if (earlier > later) [earlier, later] = [later, earlier];
      const node = this.nodes[later] as Sequence;
      if (node.base === undefined || isOverlay(node)) return 0;
      const [first] = copiesOf(node, this.size([node.base]));
      shared = first?.[0] === 0 && first[1] === 0 ? Math.min(shared, first[2]) : 0;
      later = node.base;
    }
    return shared;
  }

  private slice<Item>(ref: Ref, kind: Sequence["kind"], start: number, end: number): Item[] {
    if (this.node(ref)?.kind !== kind || !Array.isArray(ref)) return [];
    const found = pieces(this.rope(ref[0]), start, end) as Item[][];
    if (found.length === 1) return found[0]!;
    // Many times quicker than `flat`.
    const items: Item[] = [];
    for (const piece of found) for (const item of piece) items.push(item);
    return items;
  }

  private rope(index: number): Rope<Content> {
    const node = this.nodes[index] as Sequence;
    return this.ropes.get(index) ?? leaf<Content>(isOverlay(node) ? [...this.entries([index])] : ownContent(node));
  }

  private assemble(node: Sequence, base: Rope<Content>): Rope<Content> {
    const own = ownContent(node);
    let rope = leaf<Content>(own, 0, 0);
    let used = 0;
    for (const [at, start, end] of copiesOf(node, base.length)) {
      if (start > end || end > base.length) throw new RecordingError("a value keeps more items than its base has");
      if (at < used || at > own.length) throw new RecordingError("a value's copies are out of order");
      rope = join(join(rope, leaf<Content>(own, used, at)), cut(base, start, end));
      used = at;
    }
    rope = join(rope, leaf<Content>(own, used));
    if (rope.length > (node.kind === "text" ? MAX_CHARACTERS : MAX_ITEMS)) {
      throw new RecordingError("a value is longer than any that is recorded");
    }
    return rope;
  }
}

const isSequence = (node: ValueNode): node is Sequence => "items" in node || "entries" in node || node.kind === "text";

/** An object of format version 1 that sets its entries on top of those of its base. */
const isOverlay = (node: ValueNode): boolean => node.kind === "object" && node.base !== undefined && !node.copies;

function ownContent(node: Sequence): Content {
  return "items" in node ? node.items : "entries" in node ? node.entries : node.text;
}

function copiesOf(node: Sequence, baseLength: number): Copy[] {
  return node.copies ?? [[0, 0, ("keep" in node ? node.keep : undefined) ?? baseLength]];
}
