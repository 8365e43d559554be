import { expect, test } from "vitest";
import { describeLiteral, parseAnswer, parseJson } from "../../../src/debugger/editing/literals";

test.for([
  ["False", "the boolean false"],
  [" true ", "the boolean true"],
  ["None", "null (None in Python)"],
  ["0", "the number 0"],
  ["-inf", "the number -inf"],
  ["1.0", "the number 1.0"],
  ["'False'", "a string"],
  ["False alarm", "a string"],
  ["'tis fine", "a string"],
  ["007", "a string"],
  ["+4912345", "a string"],
  ["[None]", "a list"],
])("the answer %s is sent as %s", ([text, type]) => {
  expect(describeLiteral(parseAnswer(text))).toBe(type);
});

test("constants are read at any depth, but not in keys, texts or comments", () => {
  const text = `{None: 'True', "a": [False, {'b': None}], /* it's True */ c: "\\"False"}`;
  expect(parseAnswer(text)).toEqual({ None: "True", a: [false, { b: null }], c: '"False' });
});

test("a typo is refused at its column, and never sent as text", () => {
  expect(() => parseAnswer("{a: NaN, b: Flase}")).toThrow("at 1:13");
});

test("an input takes Python's constants, and refuses what JSON would change", () => {
  expect(parseJson("{'on': True, 'rate': 1.0}")).toEqual({ on: true, rate: 1 });
  for (const word of ["NaN", "-Infinity", "1e999", "12345678901234567891", "undefined"]) {
    expect(() => parseJson(`[${word}]`)).toThrow(`cannot hold ${word}`);
  }
});
