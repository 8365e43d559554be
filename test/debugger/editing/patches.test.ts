// Random edits of random values, from the probe's encoder to its `revive`.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLiteral } from "../../../src/debugger/editing/literals";
import { patchFor } from "../../../src/debugger/editing/patches";
import { readPreview } from "../../../src/debugger/editing/previews";
import { Refusal } from "../../../src/debugger/errors";
import { preview, Recording, toJson } from "../../../src/recording";
import { Encoder } from "../../../src/runtime/node/values/encoder";
import { revive } from "../../../src/runtime/node/values/revive";

/** The one part that each test changes. */
const TARGET = 424242;

class Box {
  constructor(readonly content: unknown) {}
}

const leaf = fc.oneof(
  fc.constantFrom(NaN, -0, Infinity, 1e21, 2n ** 70n, 1n, 1, undefined, null, true, Math.max, new Date(0), /a,[b]/),
  fc.string({ unit: fc.constantFrom(...`ab "'\\\n,:]}…é😀`), maxLength: 8 }),
  fc.nat(3).map((n) => `${"a long text ".repeat(20)}${n}`),
);
const key = fc.constantFrom("a", "b", "odd key", "$type", "items", "text", "k".repeat(200));
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    leaf,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    fc.array(leaf, { maxLength: 3 }).map((items) => new Set(items)),
  ),
}));

/** Builds a value around its argument, with the same siblings on each call. */
type Wrap = (inner: unknown) => unknown;
const siblings = fc.array(anyValue, { maxLength: 3 });
const wrap = fc.tuple(fc.nat(3), siblings, siblings).map(([form, before, after]): Wrap => (inner) => {
  const items = [...before, inner, ...after];
  if (form === 0) return items;
  if (form === 1) return Object.fromEntries(items.map((item, index) => [`k${index}`, item]));
  return form === 2 ? new Map(items.entries()) : new Box(items);
});
const nest = fc.array(wrap, { minLength: 1, maxLength: 3 }).map(
  (wraps): Wrap =>
    (inner) =>
      wraps.reduce((value, next) => next(value), inner),
);

function record(value: unknown) {
  const recording = new Recording();
  const connection = recording.connect();
  const { ref } = new Encoder((json) => connection.accept({ type: "values", nodes: [JSON.parse(json)] })).capture(
    value,
  );
  return { values: recording.values, ref };
}

test("an edit of a preview changes that part alone, or is refused", () => {
  let applied = 0;
  const property = fc.property(nest, (around) => {
    const value = around(TARGET);
    const { values, ref } = record(value);
    const shown = preview(values, ref, 120);
    fc.pre(shown.includes(`${TARGET}`));
    const typed = readPreview(shown.replace(`${TARGET}`, "False"), true);
    try {
      expect(revive(patchFor(values, ref, readPreview(shown, true), typed)!, value)).toStrictEqual(around(false));
      applied++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    expect(value).toStrictEqual(around(TARGET));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(applied).toBeGreaterThan(400);
});

test("items that are moved, removed and added in the inspector leave the others as they were", () => {
  const picks = (items: unknown[]) => fc.tuple(fc.constant(items), fc.shuffledSubarray([...items.keys()]));
  const lists = fc.array(anyValue, { maxLength: 6 }).chain(picks);
  const property = fc.property(nest, lists, (around, [items, order]) => {
    const value = around(items);
    const json = (part: unknown) => {
      const { values, ref } = record(part);
      return parseLiteral(JSON.stringify(toJson(values, ref), null, 2));
    };
    const wanted = around(["new", ...order.map((index) => items[index])]);
    const { values, ref } = record(value);
    expect(revive(patchFor(values, ref, json(value), json(wanted))!, value)).toStrictEqual(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("deleting one of two long texts that read the same is refused", () => {
  const { values, ref } = record([1, 2].map((n) => `${"long ".repeat(50)}${n}`));
  const edit = () => patchFor(values, ref, readPreview('["long…", "long…"]', true), readPreview('["long…"]', true));
  expect(edit).toThrow("shortened");
});
