import type { Ref, ValueNode } from "../../protocol";
import type { Container, Form } from "./reflect";
import { refOf, Snapshot, type Part } from "./snapshot";

const INLINE_CHARACTERS = 64;
const PIECE_CHARACTERS = 1 << 20;
const REMEMBERED_CHARACTERS = 16 << 20;
/** An object with no more keys than this is sent whole, so that equal ones become one node. */
const SMALL_OBJECT = 16;

/** A map that forgets what was not used lately, so that a long-lived server does not grow without end. */
class Recent {
  private young = new Map<string, Ref>();
  private old = new Map<string, Ref>();
  private characters = 0;

  obtain(key: string, make: () => Ref): Ref {
    let ref = this.young.get(key);
    if (ref !== undefined) return ref;
    ref = this.old.get(key) ?? make();
    if (this.characters > REMEMBERED_CHARACTERS)
      [this.old, this.young, this.characters] = [this.young, new Map<string, Ref>(), 0];
    this.characters += key.length + INLINE_CHARACTERS;
    this.young.set(key, ref);
    return ref;
  }
}

/** Writes value nodes: an equal node only once, and a changed value as its difference from the one before. */
export class NodeWriter {
  private count = 0;
  private readonly nodes = new Recent();
  private readonly texts = new Recent();
  private readonly empties = new Map<Form, Snapshot>();

  constructor(private readonly send: (json: string) => void) {}

  node(node: ValueNode): Ref {
    const json = JSON.stringify(node);
    return this.nodes.obtain(json, () => this.write(json));
  }

  /** Every message holds several empty lists and objects, so they all share one snapshot. */
  empty(container: Container): Snapshot {
    let snapshot = this.empties.get(container.form);
    if (!snapshot) {
      this.empties.set(container.form, (snapshot = new Snapshot(container, [], [], 0, 0)));
      snapshot.ref = this.container(snapshot, undefined, 0);
    }
    return snapshot;
  }

  truncated(reason: string): Ref {
    return this.node({ kind: "truncated", reason });
  }

  text(text: string, before?: unknown, beforePart?: Part): Ref {
    if (text.length <= INLINE_CHARACTERS) return text;
    return this.texts.obtain(text, () => {
      const grew = typeof before === "string" && Array.isArray(beforePart) && startsWith(text, before);
      let ref = grew ? beforePart : undefined;
      for (let start = grew ? before.length : 0; start < text.length; start += PIECE_CHARACTERS) {
        const piece: ValueNode = { kind: "text", base: ref?.[0], text: text.slice(start, start + PIECE_CHARACTERS) };
        ref = this.write(JSON.stringify(piece));
      }
      return ref ?? text;
    });
  }

  /** `known`: how many leading parts are already known to be those of `base`. */
  container(snapshot: Snapshot, base: Snapshot | undefined, known: number): Ref {
    const { form, type } = snapshot.container;
    const whole = base && base.container.type === type && base.length === base.total ? base : undefined;
    if (form === "object") return this.object(snapshot, whole);
    if (form !== "date") return this.sequence(snapshot, whole, whole ? known : 0);
    const date = new Date(snapshot.held[0] as number);
    return this.node({ kind: "atom", type: "Date", text: Number.isNaN(+date) ? "Invalid Date" : date.toISOString() });
  }

  private sequence({ container, parts, length, total }: Snapshot, base: Snapshot | undefined, known: number): Ref {
    const { form, type } = container;
    const width = form === "map" ? 2 : 1;
    let keep = known;
    while (base && keep < Math.min(length, base.length) && sameRef(parts[keep], base.parts[keep])) keep++;
    if (base && keep === total && keep === base.length) return base.ref;
    keep -= keep % width;

    const items = parts.slice(keep, length).map((part) => refOf(part ?? null));
    if (length < total) items.push(this.truncated(`${(total - length) / width} more items`));
    const shared = keep > 0 ? { base: idOf(base), keep: keep / width } : undefined;
    if (form === "set") return this.node({ kind: "set", type: type ?? "Set", ...shared, items });
    if (form !== "map") return this.node({ kind: "list", type, ...shared, items });
    const entries: [Ref, Ref][] = [];
    for (let index = 0; index < items.length; index += 2)
      entries.push([items[index] ?? null, items[index + 1] ?? null]);
    return this.node({ kind: "map", type: type ?? "Map", ...shared, entries });
  }

  private object({ container, keys, parts, length, total }: Snapshot, before: Snapshot | undefined): Ref {
    const extendsBefore = (base: Snapshot) =>
      base.keys.every(
        (key, index) => key === keys[index] && (parts[index] === undefined) === (base.parts[index] === undefined),
      );
    const base = before && length > SMALL_OBJECT && extendsBefore(before) ? before : undefined;
    const entries: [string, Ref][] = [];
    keys.forEach((key, index) => {
      const part = parts[index];
      if (part !== undefined && !sameRef(part, base?.parts[index])) entries.push([key, refOf(part)]);
    });
    if (length < total) entries.push(["…", this.truncated(`${total - length} more keys`)]);
    if (base && entries.length === 0) return base.ref;
    return this.node({ kind: "object", type: container.type, role: container.role, base: idOf(base), entries });
  }

  private write(json: string): [number] {
    this.send(json);
    return [this.count++];
  }
}

/** Many times quicker than the method on long texts. */
const startsWith = (text: string, start: string) => text.slice(0, start.length) === start;

const idOf = (snapshot: Snapshot | undefined) => (snapshot?.ref as [number] | undefined)?.[0];

const sameRef = (a: Part | undefined, b: Part | undefined) =>
  a !== undefined && b !== undefined && refOf(a) === refOf(b);
