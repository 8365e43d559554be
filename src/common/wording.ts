// The formatters are made on first use, because loading their locale data would slow the start of every command.
let plurals: Intl.PluralRules | undefined;
const lists: Partial<Record<Conjunction, Intl.ListFormat>> = {};

export type Conjunction = "and" | "or";

export function counted(count: number, noun: string): string {
  plurals ??= new Intl.PluralRules("en");
  return `${count} ${noun}${plurals.select(count) === "one" ? "" : "s"}`;
}

/** "a, b and c", or with more than `most` items "a, b and 7 more". */
export function series(items: string[], conjunction: Conjunction, most: number): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  // British English puts no comma before the conjunction.
  lists[conjunction] ??= new Intl.ListFormat("en-GB", { type: conjunction === "or" ? "disjunction" : "conjunction" });
  return lists[conjunction].format(shown);
}
