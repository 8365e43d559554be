/** About a thousand tokens, so that an agent can ask many questions before its context is full. */
const PAGE_BYTES = 4000;

export interface Page {
  text: string;
  isLast: boolean;
}

/** One page of the text that `pieces` make up, counted from 1. No piece after that page is worked out. */
export function pageOf(pieces: Iterable<string>, wanted: number): Page {
  let number = 1;
  let rest = "";
  for (const piece of pieces) {
    rest += piece;
    for (let end = pageEnd(rest); end < rest.length; end = pageEnd(rest)) {
      if (number++ === wanted) return { text: rest.slice(0, end), isLast: false };
      rest = rest.slice(end);
    }
  }
  if (number < wanted) throw new Error(`There is no page ${wanted}. The last page is ${number}.`);
  return { text: rest, isLast: true };
}

const room = new Uint8Array(PAGE_BYTES);

/** A page ends with a line, unless that would leave it half empty. It never ends within a character. */
function pageEnd(text: string): number {
  const { read } = new TextEncoder().encodeInto(text.slice(0, PAGE_BYTES + 1), room);
  if (read === text.length) return read;
  const afterLine = text.lastIndexOf("\n", read - 1) + 1;
  return afterLine > read / 2 ? afterLine : read;
}
