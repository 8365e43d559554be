import fc from "fast-check";
import { describe as suite, expect, test } from "vitest";
import { children, describe, equal, preview, readMessage, toJson } from "../../src/recording";
import type { Ref } from "../../src/runtime/protocol";
import { message, Raw, valueWriter } from "./support/values";

const seeded = { seed: 7, numRuns: 150 };

suite("values that build on each other", () => {
  test("every page of every list is what was written", () => {
    const edit = fc.record({
      base: fc.nat(),
      drop: fc.nat(3),
      added: fc.nat(200),
      start: fc.nat(600),
      count: fc.nat(300),
    });
    fc.assert(
      fc.property(fc.array(edit, { maxLength: 25, size: "max" }), (edits) => {
        const { values, add } = valueWriter();
        const lists = [{ ref: add({ kind: "list", items: [] }), items: [] as number[] }];
        for (const [round, { base, drop, added, start, count }] of edits.entries()) {
          const earlier = lists.at(-1 - (base % Math.min(3, lists.length)))!;
          const keep = Math.max(0, earlier.items.length - drop * drop * 10);
          const tail = Array.from({ length: added }, (_, index) => round * 1000 + index);
          const items = [...earlier.items.slice(0, keep), ...tail];
          const ref = add({ kind: "list", base: earlier.ref[0], keep, items: tail });
          expect(values.items(ref, start, start + count).join()).toBe(items.slice(start, start + count).join());
          const other = lists[base % lists.length]!;
          const shared = values.sharedPrefix(ref, other.ref);
          expect(items.slice(0, shared).join()).toBe(other.items.slice(0, shared).join());
          expect(equal(values, ref, other.ref)).toBe(items.join() === other.items.join());
          lists.push({ ref, items });
        }
      }),
      seeded,
    );
  });

  test("chains of 50,000 bases need no recursion", () => {
    const { values, add } = valueWriter();
    let list = add({ kind: "list", items: [] });
    let object = add({ kind: "object", entries: [["first", 0]] });
    let text = add({ kind: "text", text: "" });
    let map = add({ kind: "map", type: "Map", entries: [] });
    for (let step = 0; step < 50_000; step++) {
      list = add({ kind: "list", base: list[0], keep: step, items: [step] });
      object = add({ kind: "object", base: object[0], entries: [["last", step]] });
      text = add({ kind: "text", base: text[0], text: String(step % 10) });
      map = add({ kind: "map", type: "Map", base: map[0], keep: step, entries: [[step, -step]] });
    }
    expect(children(values, list, 30_000, 1)).toEqual([{ name: "30000", value: 30_000 }]);
    expect(children(values, map, 7, 1)).toEqual([{ name: "7", value: -7 }]);
    expect(toJson(values, object)).toEqual({ first: 0, last: 49_999 });
    expect(values.text(text)).toBe("0123456789".repeat(5000));
    expect(values.text(text, 12)).toBe("012345678901");
  });

  test("deep and exponentially shared values are compared, previewed and converted", () => {
    const { values, add } = valueWriter();
    const tower = (height: number, width: number, leaf: Ref) => {
      let top = leaf;
      for (let level = 0; level < height; level++) top = add({ kind: "list", items: Array(width).fill(top) });
      return top;
    };
    expect(equal(values, tower(20_000, 2, 1), tower(20_000, 2, 1))).toBe(true);
    expect(equal(values, tower(20_000, 2, 1), tower(20_000, 2, 2))).toBe(false);
    expect(preview(values, tower(20_000, 9, 1)).length).toBeLessThan(500);
    expect(JSON.stringify(toJson(values, tower(20_000, 1, 1)))).toContain("nested too deeply");
  });
});

test("JSON comes back as it went in, and previews keep near their width", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
      const { values, put } = valueWriter();
      expect(JSON.stringify(toJson(values, put(a)))).toBe(JSON.stringify(a));
      expect(equal(values, put(a), put(a))).toBe(true);
      expect(equal(values, put([a, 1]), put([b, 2]))).toBe(false);
      expect(preview(values, put(a), 60).length).toBeLessThan(120);
    }),
    seeded,
  );
});

const date = new Raw({ kind: "atom", type: "Date", text: "2020-01-01" });

test.each<[unknown, string]>([
  [{ a: [1, null], "b c": "x" }, '{a: [1, null], "b c": "x"}'],
  [[...Array(100).keys()], "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, … 86 more]"],
  ["x".repeat(100), `"${"x".repeat(47)}…"`],
  ['\u001b[31m\n"\u009b\u202e', '"\\u001b[31m\\n\\"\\u009b\\u202e"'],
  [new Map([["k", new Set([1])]]), 'Map {"k" => Set [1]}'],
  [[date, undefined], "[2020-01-01, undefined]"],
  [message("human", "Hi"), 'human: "Hi"'],
  [message("ai", [{ type: "text", text: "Look" }, { type: "image" }]), 'ai: "Look\\n[image]"'],
  [message("ai", "", { tool_calls: [{ name: "add", args: { a: 1 } }] }), "ai: calls add({a: 1})"],
  [message("remove", "", { id: "m1" }), "remove: m1"],
  [[message("human", "Hi"), message("tool", "3", { name: "add" })], '2 messages […, tool (add): "3"]'],
])("preview %#", (value, expected) => {
  const { values, put } = valueWriter();
  expect(preview(values, put(value), 50)).toBe(expected);
});

test("what JSON cannot hold has a $type", () => {
  const { values, put } = valueWriter();
  const instance = new Raw({ kind: "object", type: "Order", entries: [["__proto__", 1]] });
  expect(JSON.stringify(toJson(values, put([date, new Set([1]), new Map([[1, 2]]), instance])))).toBe(
    '[{"$type":"Date","text":"2020-01-01"},{"$type":"Set","items":[1]},{"$type":"Map","entries":[[1,2]]},{"$type":"Order","__proto__":1}]',
  );
});

test("values describe themselves, and messages give their parts", () => {
  const { values, put } = valueWriter();
  expect(describe(values, put(new Set([1, 2])))).toEqual({ kind: "set", type: "Set", children: 2 });
  expect(describe(values, put(new Raw({ kind: "text", text: "long" })))).toMatchObject({ kind: "string", children: 0 });
  expect(equal(values, put(new Raw({ kind: "text", text: "long" })), "long")).toBe(true);
  expect(equal(values, put({ a: 1, b: 2 }), put({ b: 2, a: 1 }))).toBe(true);
  expect(readMessage(values, put(message("tool", "3", { id: "m", tool_call_id: "c" })))).toEqual({
    role: "tool",
    id: "m",
    content: "3",
    toolCalls: [],
    toolCallId: "c",
  });
});
