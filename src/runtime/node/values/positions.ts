/** Building an index costs about as much as this many passes over the list. */
const SCANS_BEFORE_INDEX = 16;

/** Finds keys in a list: by scanning while that is cheaper, and then through an index. */
export class Positions {
  private scanned = 0;
  private index: Map<unknown, number[]> | undefined;

  constructor(private readonly keys: readonly unknown[]) {}

  /** The first position of `key` at or after `from`, or -1. */
  find(key: unknown, from: number): number {
    if (this.scanned <= SCANS_BEFORE_INDEX * this.keys.length) {
      const found = this.keys.indexOf(key, from);
      this.scanned += (found < 0 ? this.keys.length : found) - from;
      return found;
    }
    const positions = (this.index ??= indexOf(this.keys)).get(key) ?? [];
    let [low, high] = [0, positions.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (positions[middle]! < from) low = middle + 1;
      else high = middle;
    }
    return positions[low] ?? -1;
  }
}

function indexOf(keys: readonly unknown[]): Map<unknown, number[]> {
  const index = new Map<unknown, number[]>();
  keys.forEach((key, position) => index.get(key)?.push(position) ?? index.set(key, [position]));
  return index;
}

/** Follows the keys of a changed container through its earlier version, where most stand in the same order. */
export class Predecessors {
  private next = 0;
  private positions: Positions | undefined;

  constructor(private readonly keys: readonly unknown[]) {}

  /** Where `key` stood. For a new key, the position whose place it takes, which may lie past the end. */
  of(key: unknown): number {
    if (this.keys[this.next] !== key && this.keys.length > 0) {
      this.positions ??= new Positions(this.keys);
      const ahead = this.positions.find(key, Math.min(this.next, this.keys.length));
      const found = ahead < 0 ? this.positions.find(key, 0) : ahead;
      if (found >= 0) this.next = found;
    }
    return this.following();
  }

  /** The position after the last one given, which for a map's key is that of its value. */
  following(): number {
    return this.next++;
  }
}
