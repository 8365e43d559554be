import { expect, test } from "vitest";
import { jsonPieces, LazyList } from "../../../src/recording/text/json-pieces";

test("huge values come in small pieces that read as the whole", () => {
  const text = `"\n!${"🙂".repeat(300_000)}`;
  const list = Array.from({ length: 30_000 }, (_, n) => ({ n, none: null }));
  const value = { text, nested: [{ list, absent: undefined }], lazy: new LazyList([1, 2], (n) => ({ n, text })) };
  const pieces = [...jsonPieces(value)];
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(200_000);
  const written = Buffer.concat(pieces.map((piece) => Buffer.from(piece))).toString();
  expect(
    JSON.stringify(JSON.parse(written)) === JSON.stringify({ ...value, lazy: [1, 2].map((n) => ({ n, text })) }),
  ).toBe(true);
});
