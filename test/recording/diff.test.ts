import fc from "fast-check";
import { expect, test } from "vitest";
import { Values } from "../../src/recording/values/store";
import { diff } from "../../src/recording";
import { message, valueWriter } from "./support/values";

const seeded = { seed: 11, numRuns: 200 };

function diffOf(old: unknown, value: unknown) {
  const { values, put } = valueWriter();
  return diff(values, old === undefined ? undefined : put(old), put(value));
}

const chat = (...texts: string[]) => texts.map((text) => message("ai", text, { id: text[0] }));

test.each<[unknown, unknown, string]>([
  [[1], [1, 2, 3], "list: 1 same, 2 added"],
  [[1, 2, 3], [3], "list: 2 removed, 1 same"],
  [[1, 2, 3], [1, { a: 1 }, 3], "list: 1 same, 1 replaced, 1 same"],
  [undefined, [1], "list: 1 added"],
  [chat("a", "b", "c"), chat("b!", "c", "d"), "messages: 1 removed, 1 edited, 1 same, 1 added"],
  [chat("a"), chat("b"), "messages: 1 removed, 1 added"],
  [chat("a"), [], "messages: 1 removed"],
  [[...Array(2000).keys()], [...Array(2000).keys()].map((n) => -n - 1), "list: 2000 replaced"],
])("list diff %#", (old, value, expected) => {
  const result = diffOf(old, value);
  const changes = result.kind === "list" || result.kind === "messages" ? result.changes : [];
  expect(`${result.kind}: ${changes.map(({ count, change }) => `${count} ${change}`).join(", ")}`).toBe(expected);
});

test("a list's changes lead from the old list to the new", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(4)), fc.array(fc.nat(4)), (old, value) => {
      const result = diffOf(old, value);
      if (result.kind !== "list") return void expect(old).toEqual(value);
      const rebuilt = result.changes.flatMap(({ change, oldStart, start, count }) =>
        change === "removed"
          ? []
          : change === "same"
            ? old.slice(oldStart, oldStart + count)
            : value.slice(start, start + count),
      );
      expect(rebuilt).toEqual(value);
      expect(result.changes.reduce((sum, { change, count }) => sum + (change === "added" ? 0 : count), 0)).toBe(
        old.length,
      );
    }),
    seeded,
  );
});

test("objects give their changed keys", () => {
  expect(diffOf({ a: 1, b: [2], c: 3 }, { b: [2], c: 4, d: null })).toEqual({
    kind: "object",
    unchanged: 1,
    changes: [
      { change: "changed", key: "c", old: 3, value: 4 },
      { change: "added", key: "d", value: null },
      { change: "removed", key: "a", old: 1 },
    ],
  });
});

test("long text gives its changed words, and anything else is replaced whole", () => {
  expect(
    diffOf("The parcel left the depot on Monday, by van.", "The parcel left the depot on Friday, by van."),
  ).toEqual({
    kind: "text",
    changes: [
      { change: "same", text: "The parcel left the depot on " },
      { change: "removed", text: "Monday" },
      { change: "added", text: "Friday" },
      { change: "same", text: "," },
      { change: "same", text: " by van." },
    ],
  });
  expect([diffOf("a", "b"), diffOf([1], { a: 1 }), diffOf([1], [1])].map(({ kind }) => kind)).toEqual([
    "replaced",
    "replaced",
    "same",
  ]);
});

test("a text's changes spell both texts", () => {
  const words = fc.array(fc.constantFrom("tea ", "te", "\n", "茶", "🍵 ", "🍶"), { minLength: 40, maxLength: 60 });
  fc.assert(
    fc.property(words, words, (a, b) => {
      const result = diffOf(a.join(""), b.join(""));
      const changes = result.kind === "text" ? result.changes : [];
      const without = (side: string) => changes.map(({ change, text }) => (change === side ? "" : text)).join("");
      expect([without("added"), without("removed")]).toEqual([a.join(""), b.join("")]);
    }),
    seeded,
  );
});

test("of a huge text that grew, only the end is read", () => {
  const values = new Values();
  values.add({ kind: "text", text: "word ".repeat(100_000) });
  values.add({ kind: "text", base: 0, text: "first " });
  values.add({ kind: "text", base: 1, text: "second" });
  const kept = `${"word ".repeat(2_000)}first `.slice(-10_000);
  expect(diff(values, [1], [2])).toEqual({
    kind: "text",
    changes: [
      { change: "same", text: kept },
      { change: "added", text: "second" },
    ],
  });
});
