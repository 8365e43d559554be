import { expect, test } from "vitest";
import { counted, series } from "../../src/common/wording";

test("only one of a thing is singular", () => {
  expect([0, 1, 2, 1001].map((count) => counted(count, "file"))).toEqual([
    "0 files",
    "1 file",
    "2 files",
    "1001 files",
  ]);
});

test("a series has no comma before its conjunction, and a long one ends with a count", () => {
  const lists = ["", "a", "ab", "abc", "abcde"].map((letters) => series([...letters], "and", 3));
  expect(lists).toEqual(["", "a", "a and b", "a, b and c", "a, b and 3 more"]);
  expect(series([..."abc"], "or", 3)).toBe("a, b or c");
});
