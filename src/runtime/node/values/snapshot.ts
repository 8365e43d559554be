import type { Ref } from "../../protocol";
import { countOf, getterOf, isObject, itemsOf, type Container, type Form } from "./reflect";

/** Stands for a property that must not be read. */
export const UNREAD = Symbol("unread");

/** Asking for a getter costs many times a read, so inside longer lists what was data once is taken to be data still. */
const SHORT_LIST = 100;

/** A container's snapshot, or the reference of a value that has no parts. */
export type Part = Snapshot | Ref;

/** What one container held when it was sent. It tells whether the container has changed, and can put it back. */
export class Snapshot {
  ref: Ref = null;
  height = 1;
  /** False if it holds a cycle or a cut, whose meaning depends on where the container was met. */
  reusable = true;
  /** Whether some item of a list is a getter. */
  hasGetters = false;
  /** The comparison that last visited it, and what that found: a container may be reached along many paths. */
  visit = 0;
  same = true;

  constructor(
    readonly container: Container,
    /** The first `length` items count: a list that grew shares both arrays with its earlier snapshots. */
    readonly held: unknown[],
    readonly parts: (Part | undefined)[],
    readonly length: number,
    /** More than `length` if the container was cut short. */
    readonly total: number,
    readonly keys: string[] = [],
  ) {}
}

/** Lets objects of one kind share their description, since comparing is bound by how much memory it reads. */
export class Layouts {
  private readonly latest = new Map<string | undefined, { keys: string[]; container: Container }>();

  share(keys: string[], container: Container): { keys: string[]; container: Container } {
    const known = this.latest.get(container.type);
    const isSame = known?.keys.length === keys.length && keys.every((key, index) => key === known.keys[index]);
    if (isSame && known.container.role === container.role) return known;
    this.latest.set(container.type, { keys, container });
    return { keys, container };
  }
}

export const refOf = (part: Part): Ref => (part instanceof Snapshot ? part.ref : part);

export type Fields = Record<string, unknown>;

export type Span = [start: number, end: number];

interface ComparisonOptions {
  /** LangGraph gives ids to messages in place, which is no fault of the program's. */
  allowNewIds?: boolean;
  /** The items of `list` to look inside, in order. Without it, every item is looked into. */
  spans?: (list: Snapshot) => Span[];
}

let comparisons = 0;

/** Compares live values with their snapshots. It remembers its answers, so none of the program may run meanwhile. */
export class Comparison {
  private readonly id = ++comparisons;

  constructor(private readonly options: ComparisonOptions = {}) {}

  unchanged(live: unknown, part: Part | undefined, isData = false): boolean {
    if (!(part instanceof Snapshot)) return true;
    const { form } = part.container;
    if (part.total === 0) return isEmpty(live as object, form);
    if (part.visit !== this.id) {
      part.visit = this.id;
      part.same =
        form === "object"
          ? this.sameEntries(live as Fields, part, isData)
          : this.sameItems(live as object, part, isData);
    }
    return part.same;
  }

  /** How many of the first `most` of `items` are just what they were in `list`. */
  sharedItems(items: ArrayLike<unknown>, list: Snapshot, most: number, isInData = false): number {
    const { held, parts } = list;
    const isData = isInData || list.total > SHORT_LIST;
    const shared = isData && !list.hasGetters ? identical(items, held, most) : identicalOrUnread(items, held, most);
    for (const [start, end] of this.options.spans?.(list) ?? [[0, shared]]) {
      for (let index = start; index < end && index < shared; index++) {
        if (!this.unchanged(held[index], parts[index], isData)) return index;
      }
    }
    return shared;
  }

  // This runs for every object in the state in every step, so it allocates nothing.
  private sameEntries(
    live: Fields,
    { keys, held, parts, length, total, container }: Snapshot,
    isData: boolean,
  ): boolean {
    let index = -1;
    for (const key in live) {
      if (++index >= length) continue;
      if (key !== keys[index]) return false;
      const before = held[index];
      if (typeof before === "symbol" && before === UNREAD) continue;
      if (!isData && getterOf.call(live, key)) return false;
      const now = live[key];
      if (!Object.is(now, before)) {
        if (!(this.options.allowNewIds && container.role && key === "id" && before == null)) return false;
      } else if (typeof now === "object" && !this.unchanged(now, parts[index], isData)) return false;
    }
    return index + 1 === total;
  }

  private sameItems(live: object, list: Snapshot, isInData: boolean): boolean {
    const { container, length, total } = list;
    const items = itemsOf(live, container.form);
    return countOf(items, container.form) === total && this.sharedItems(items, list, length, isInData) === length;
  }
}

/** It reads no item's own memory, which is what makes a walk over a long list cheap. */
function identical(items: ArrayLike<unknown>, held: unknown[], most: number): number {
  let index = 0;
  while (index < most && Object.is(items[index], held[index])) index++;
  return index;
}

function identicalOrUnread(items: ArrayLike<unknown>, held: unknown[], most: number): number {
  let index = 0;
  while (index < most && Object.is(readItem(items, index), held[index])) index++;
  return index;
}

export function readItem(items: ArrayLike<unknown>, index: number): unknown {
  return getterOf.call(items, index) ? UNREAD : items[index];
}

export function isEmpty(live: object, form: Form): boolean {
  if (form === "list") return (live as unknown[]).length === 0;
  if (form !== "object") return countOf(itemsOf(live, form), form) === 0;
  for (const key in live) if (Object.hasOwn(live, key)) return false;
  return true;
}

/** Undoes, in place, whatever has changed in `live` since `part` was taken. */
export function restore(live: unknown, part: Part | undefined, comparison = new Comparison()): void {
  if (!(part instanceof Snapshot) || !isObject(live) || comparison.unchanged(live, part)) return;
  part.same = true;
  const held = part.held.slice(0, part.length);
  if (part.length === part.total) refill(live, part, held);
  held.forEach((item, index) => restore(item, part.parts[index], comparison));
}

function refill(live: object, { container: { form }, keys }: Snapshot, held: unknown[]): void {
  if (form === "date") {
    (live as Date).setTime(held[0] as number);
  } else if (form === "set") {
    (live as Set<unknown>).clear();
    for (const item of held) (live as Set<unknown>).add(item);
  } else if (form === "map") {
    (live as Map<unknown, unknown>).clear();
    for (let index = 0; index < held.length; index += 2)
      (live as Map<unknown, unknown>).set(held[index], held[index + 1]);
  } else {
    if (form === "list") Reflect.set(live, "length", held.length);
    const kept = new Set(keys);
    if (form === "object") for (const key of Object.keys(live)) if (!kept.has(key)) Reflect.deleteProperty(live, key);
    held.forEach((item, index) => item !== UNREAD && Reflect.set(live, keys[index] ?? index, item));
  }
}
