/** The first item for each key, which by default is its JSON. */
export function distinct<T>(items: T[], key: (item: T) => string = (item) => JSON.stringify(item)): T[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const id = key(item);
    return !seen.has(id) && seen.add(id);
  });
}
