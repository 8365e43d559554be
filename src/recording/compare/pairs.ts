// The two sides of a comparison, and which item of one belongs with which of the other.

export type Both<Item> = [a: Item, b: Item];

export function each<Item, Key extends keyof Item>(items: Both<Item>, key: Key): Both<Item[Key]> {
  return [items[0][key], items[1][key]];
}

export function both<Item, Result>(items: Both<Item>, convert: (item: Item, side: 0 | 1) => Result): Both<Result> {
  return [convert(items[0], 0), convert(items[1], 1)];
}

/** Makes `keys` distinct by counting each one's repeats. */
export function numbered(keys: string[]): string[] {
  const counts = new Map<string, number>();
  return keys.map((key) => `${counts.set(key, (counts.get(key) ?? 0) + 1).get(key)} ${key}`);
}

/** Pairs the nth item of each key with the other side's, trying each kind of key on those that are left. */
export function pairUp<Item>(
  [ours, theirs]: Both<Item[]>,
  keysOf: ((item: Item) => string)[],
): Both<Item | undefined>[] {
  const pairs = ours.map((item): Both<Item | undefined> => [item, undefined]);
  let left = theirs;
  for (const keyOf of keysOf) {
    const byKey = new Map(numbered(left.map(keyOf)).map((key, index) => [key, left[index]!]));
    const open = pairs.filter((pair) => pair[1] === undefined);
    for (const [index, key] of numbered(open.map((pair) => keyOf(pair[0]!))).entries()) {
      open[index]![1] = byKey.get(key);
      byKey.delete(key);
    }
    left = [...byKey.values()];
  }
  return [...pairs, ...left.map((item): Both<Item | undefined> => [undefined, item])];
}

export function isPair<Item>(items: Both<Item | undefined>): items is Both<Item> {
  return items[0] !== undefined && items[1] !== undefined;
}
