import { types } from "node:util";
import type { Ref } from "../../protocol";
import { NodeWriter } from "./nodes";
import { countOf, describe, describePrimitive, field, getterOf, isObject, itemsOf, type Container } from "./reflect";
import { Comparison, isEmpty, Layouts, readItem, refOf, Snapshot, UNREAD, type Fields, type Part } from "./snapshot";

/** For one value. docs/supported-versions.md lists them. */
export const LIMITS = {
  depth: 200,
  containers: 250_000,
  items: 2_000_000,
  typedItems: 10_000,
  characters: 64 << 20,
  /** Containers that hold a cycle are written again wherever they are met, which a dense web of them makes endless. */
  repeats: 10_000,
};

/** A value as it was when it was sent. */
export interface Captured {
  value: unknown;
  part: Part;
  ref: Ref;
}

export class Encoder {
  private readonly writer: NodeWriter;
  private readonly snapshots = new WeakMap<object, Snapshot>();
  private readonly layouts = new Layouts();

  constructor(send: (json: string) => void) {
    this.writer = new NodeWriter(send);
  }

  /** Sends what is new in `value`. `before` is what it probably grew from, and is returned if nothing has changed. */
  capture(value: unknown, before?: Captured, comparison = new Comparison()): Captured {
    if (before && Object.is(value, before.value) && comparison.unchanged(value, before.part)) return before;
    const part = new Walk(this.writer, this.snapshots, this.layouts, comparison).part(
      value,
      before?.value,
      before?.part,
    );
    return { value, part, ref: refOf(part) };
  }
}

/** One pass over one value, within the limits. */
class Walk {
  private readonly left = { ...LIMITS };
  private readonly ancestors: object[] = [];
  private unreusable?: Set<object>;
  /** Counts the cycles and cuts met so far. */
  private marks = 0;

  constructor(
    private readonly writer: NodeWriter,
    private readonly snapshots: WeakMap<object, Snapshot>,
    private readonly layouts: Layouts,
    private readonly comparison: Comparison,
  ) {}

  part(value: unknown, before: unknown, beforePart: Part | undefined): Part {
    if (isObject(value)) return this.object(value, beforePart);
    if (beforePart !== undefined && Object.is(value, before)) return beforePart;
    if (typeof value === "string") return this.text(value, before, beforePart);
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "number" && Number.isFinite(value) && !Object.is(value, -0)) return value;
    if (value === UNREAD) return this.writer.node({ kind: "atom", type: "getter", text: "(not called)" });
    return this.writer.node({ kind: "atom", ...describePrimitive(value) });
  }

  private text(text: string, before: unknown, beforePart: Part | undefined): Ref {
    const room = Math.max(this.left.characters, 1000);
    this.left.characters -= text.length;
    if (text.length <= room) return this.writer.text(text, before, beforePart);
    return this.writer.text(`${text.slice(0, room)}… (truncated: ${text.length - room} more characters)`);
  }

  private object(value: object, beforePart: Part | undefined): Part {
    const known = this.snapshots.get(value);
    if (known && this.fits(known) && this.comparison.unchanged(value, known)) return known;
    const ancestor = this.ancestors.indexOf(value);
    if (ancestor >= 0) {
      this.marks++;
      return this.writer.node({ kind: "cycle", up: this.ancestors.length - ancestor });
    }
    const container = describe(value);
    if (!("form" in container)) return this.writer.node({ kind: "atom", ...container });
    if (container.type === undefined && isEmpty(value, container.form)) return this.writer.empty(container);
    const excess = this.excess(value);
    if (excess) {
      this.marks++;
      return this.writer.truncated(excess);
    }

    const hint = known ?? beforePart;
    const base = hint instanceof Snapshot && hint.container.form === container.form ? hint : undefined;
    const marks = this.marks;
    this.ancestors.push(value);
    const snapshot =
      container.form === "object" ? this.entries(value, container, base) : this.items(value, container, base);
    this.ancestors.pop();
    snapshot.reusable = this.marks === marks;
    if (snapshot.reusable) this.snapshots.set(value, snapshot);
    else (this.unreusable ??= new Set()).add(value);
    return snapshot;
  }

  private fits(snapshot: Snapshot): boolean {
    return this.ancestors.length + snapshot.height <= LIMITS.depth;
  }

  private excess(value: object): string | undefined {
    if (this.ancestors.length >= LIMITS.depth) return `nested more than ${LIMITS.depth} levels deep`;
    if (this.unreusable?.has(value) && this.left.repeats-- <= 0) return "shown elsewhere in this value";
    if (this.left.containers-- <= 0) return `more than ${LIMITS.containers} objects in one value`;
    return undefined;
  }

  /** How many of `wanted` new items there is room for. A cut never parts a map's key from its value. */
  private room(wanted: number): number {
    const granted = Math.min(wanted, this.left.items - (this.left.items % 2));
    this.left.items -= granted;
    if (granted < wanted) this.marks++;
    return granted;
  }

  private items(value: object, container: Container, base: Snapshot | undefined): Snapshot {
    const { form } = container;
    const items = itemsOf(value, form);
    const total = countOf(items, form);
    const canShare = base?.reusable && this.ancestors.length - 1 + base.height <= LIMITS.depth;
    const kept = canShare ? this.comparison.sharedItems(items, base, Math.min(base.length, total)) : 0;
    const end = kept + this.room((form === "typed" ? Math.min(total, LIMITS.typedItems) : total) - kept);
    const held: unknown[] = [];
    const parts: Part[] = [];
    for (let index = kept; index < end; index++) {
      if (this.left.containers < 0 && index % 2 === 0) break;
      const item = readItem(items, index);
      const earlier = base && index < base.length ? base : undefined;
      held.push(item);
      parts.push(this.part(item, earlier?.held[index], earlier?.parts[index]));
    }
    const length = kept + held.length;
    if (length < end) this.marks++;

    const snapshot =
      base && kept > 0
        ? new Snapshot(container, extend(base.held, kept, held), extend(base.parts, kept, parts), length, total)
        : new Snapshot(container, held, parts, length, total);
    snapshot.height = Math.max(base && kept > 0 ? base.height : 1, heightOver(parts));
    snapshot.hasGetters = (kept > 0 && !!base?.hasGetters) || held.includes(UNREAD);
    snapshot.ref = this.writer.container(snapshot, base, kept);
    return snapshot;
  }

  private entries(value: object, described: Container, base: Snapshot | undefined): Snapshot {
    const allKeys = Object.keys(value);
    const { keys, container } = this.layouts.share(allKeys.slice(0, this.room(allKeys.length)), described);
    const isPlumbing = (key: string) =>
      container.type !== undefined && (key.startsWith("lc_") || (container.role !== undefined && key === "type"));
    const held = keys.map((key) => (isPlumbing(key) || getterOf.call(value, key) ? UNREAD : (value as Fields)[key]));
    const parts = keys.map((key, index) => {
      if (isPlumbing(key) || (container.role && held[index] === undefined)) return undefined;
      const earlier = base?.keys[index] === key ? base : undefined;
      return this.part(held[index], earlier?.held[index], earlier?.parts[index]);
    });
    const snapshot = new Snapshot(container, held, parts, keys.length, allKeys.length, keys);
    snapshot.height = heightOver(parts);
    snapshot.ref = this.writer.container(
      types.isNativeError(value) ? this.withMessage(value, snapshot) : snapshot,
      base,
      0,
    );
    return snapshot;
  }

  /** An error's message is not enumerable. */
  private withMessage(error: Error, { container, keys, parts, length, total }: Snapshot): Snapshot {
    const message = field(error, "message");
    const part = typeof message === "string" && !keys.includes("message") ? this.writer.text(message) : undefined;
    return new Snapshot(container, [], [...parts, part], length, total, [...keys, "message"]);
  }
}

function heightOver(parts: (Part | undefined)[]): number {
  let height = 0;
  for (const part of parts) if (part instanceof Snapshot && part.height > height) height = part.height;
  return height + 1;
}

/** The first `kept` of `items`, then `tail`. It appends in place where no other snapshot has done so yet. */
function extend<T>(items: T[], kept: number, tail: T[]): T[] {
  const result = items.length === kept ? items : items.slice(0, kept);
  for (const item of tail) result.push(item);
  return result;
}
