import fc from "fast-check";
import { expect, test } from "vitest";
import {
  channelPath,
  childPath,
  children,
  evaluate,
  ExpressionError,
  holds,
  parseExpression,
  toJson,
} from "../../src/recording";
import type { Ref } from "../../src/runtime/protocol";
import { message, Raw, valueWriter } from "./support/values";

const { values, put } = valueWriter();
const state = values.entries(
  put({
    count: 3,
    notes: [],
    order: { id: "A-1", lines: [{ price: 2 }, { price: 5 }], "gift wrap": null, length: 9 },
    messages: [message("human", "Refund please"), message("ai", "", { tool_calls: [{ name: "refund" }] })],
    seen: new Set(["a"]),
    stock: new Map<unknown, number>([
      ["tea", 4],
      [7, 1],
    ]),
    big: new Raw({ kind: "atom", type: "bigint", text: "10n" }),
    nothing: undefined,
    "two words": 1,
    名前: "茶",
  }),
);
const declared = [...state.keys(), "empty"];

function valueOf(text: string): unknown {
  const result = evaluate(values, parseExpression(text), state, declared);
  return result === undefined ? undefined : toJson(values, result);
}

test.each<[string, unknown]>([
  ["state.count", 3],
  ['state["two words"] + count * 2', 7],
  ["名前", "茶"],
  ["order.lines[-1].price", 5],
  ["order.lines.at(-2)", { price: 2 }],
  ["order.lines[order.lines.length - 1]['price']", 5],
  ["order.lines[2]", undefined],
  ["order.lines[-3]", undefined],
  ["order['gift wrap']", null],
  ["order.length", 9],
  ["len(order)", 4],
  ["order?.id[0]", "A"],
  ["order.get('missing', 1)", 1],
  ["empty.deep[0]", undefined],
  ["empty ?? nothing ?? 2", 2],
  ["notes or count", 3],
  ["stock.get('tea') + stock[7] + stock.size", 7],
  ["messages[-1].tool_calls[0].name", "refund"],
  ["messages[0].role", "human"],
  ["order.constructor", undefined],
])("%s", (text, expected) => expect(valueOf(text)).toEqual(expected));

test.each([
  "count === 3 && !notes.length",
  "count == 3 and not notes",
  "not count == 4",
  "not not count",
  "not (count > 1 and False)",
  "False and not count or True",
  "1 < count <= 3 and not 1 < count < 2",
  "empty is None and nothing == null and order is not None and empty === undefined",
  "not empty > 1 and not len(empty) > 0",
  "'Refund' in messages[0].content and messages[0].content.startswith('Ref') and order.id.endsWith('1')",
  "'a' in seen and seen.has('a') and 'b' not in seen and 'id' in order and 'tea' in stock",
  "'count' in state and 'empty' not in state",
  "count in [1, 3] and notes == [] and order.lines != []",
  "big > 9 and big == 10",
  "count % 2 == 1 and count != '3'",
  "nothing is None",
])("%s holds", (text) => {
  expect(holds(values, parseExpression(text), state, declared)).toBe(true);
  expect(holds(values, parseExpression(`not (${text})`), state, declared)).toBe(false);
});

test.each([
  ["", "empty"],
  ["cuont > 1", "no channel `cuont`. The state has count, notes"],
  ["state.cuont", "no channel `cuont`"],
  ["count = 1", "cannot assign"],
  ["count >", "Expected expression after >"],
  ["count 3", "operator is missing"],
  ["notes.push(1)", "never runs the program's code"],
  ["notes.some(x => x)", "Functions are not supported"],
  ["count & 1", "`&` are not supported"],
  ["len(count)", "3 has no length"],
  ["count > 'a'", '`>` cannot be applied to 3 and "a"'],
  ["count / 0", "divides by zero"],
  ["state", "Name a channel"],
  ["(".repeat(5000), "at most 2000 characters"],
])("error %#", (text, expected) => expect(() => valueOf(text)).toThrow(expected));

test("any text gives a value or an ExpressionError", () => {
  const token = fc.constantFrom(
    ..."count order notes state not in is and ( ) [ ] . , - ! < == 1 'a' len ? : None".split(" "),
  );
  fc.assert(
    fc.property(fc.array(token), (tokens) => {
      try {
        valueOf(tokens.join(" "));
      } catch (error) {
        expect(error).toBeInstanceOf(ExpressionError);
      }
    }),
    { seed: 3, numRuns: 3000 },
  );
});

test("the path of every child evaluates to that child", () => {
  const visit = (path: string, ref: Ref): void => {
    expect(evaluate(values, parseExpression(path), state), path).toEqual(ref);
    for (const { name, value } of children(values, ref)) visit(childPath(values, path, ref, name), value);
  };
  for (const [name, ref] of state) visit(channelPath(name), ref);
});
