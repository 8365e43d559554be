import { distance } from "fastest-levenshtein";
import { type Conjunction, series } from "../../../common/wording";
import { END, START } from "../../model/graph";

/** More names than this make a message hard to read, so the rest are counted. */
const MAX_NAMES = 4;

/** A node or key as messages show it. */
export function named(name: string): string {
  return name === START ? "START" : name === END ? "END" : `\`${name}\``;
}

/** `a`, `b` and `c`. */
export function listed(names: Iterable<string>, conjunction: Conjunction = "and"): string {
  return series([...new Set(names)].map(named), conjunction, MAX_NAMES);
}

function isShortFor(short: string, long: string): boolean {
  return short.length >= 3 && long.startsWith(short);
}

/**
 * The candidate that `name` probably misspells. `certain` means very near, with no other candidate as near. A typo
 * changes up to a third of the letters, or two in a short name. A certain one changes up to a sixth, and no digits.
 */
export function nearest(name: string, candidates: string[]): { name: string; certain: boolean } | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, "");
  const ranked = [...new Set(candidates)]
    .map((candidate) => ({ name: candidate, edits: distance(plain(name), plain(candidate)) }))
    .filter(({ edits }) => edits <= Math.max(plain(name).length / 3, plain(name).length > 3 ? 2 : 0))
    .sort((a, b) => a.edits - b.edits);
  const [best, second] = ranked;
  if (!best) {
    // One name may be short for the other.
    const [only, other] = [...new Set(candidates)].filter(
      (each) => isShortFor(plain(each), plain(name)) || isShortFor(plain(name), plain(each)),
    );
    return only !== undefined && other === undefined ? { name: only, certain: false } : undefined;
  }
  const numbered = /\d/.test(name + best.name);
  const near = best.edits === 0 || (!numbered && best.edits <= plain(name).length / 6);
  return { name: best.name, certain: near && second?.edits !== best.edits };
}
