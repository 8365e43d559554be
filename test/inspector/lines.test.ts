import fc from "fast-check";
import { expect, test } from "vitest";
import { differenceOf, openParts } from "../../src/inspector/host/differences";
import { lineOf } from "../../src/inspector/host/lines";
import type { Line, Page } from "../../src/inspector/view";
import { message, Raw, valueWriter } from "../recording/support/values";

const { values, put } = valueWriter();

/** Every page, as "Show more" brings them. */
function all(first: Page<Line>, load: (offset: number) => Page<Line>): Line[] {
  const lines = [...first.items];
  while (lines.length < first.total) lines.push(...load(lines.length).items);
  return lines;
}

/** The lines of a diff, with the unchanged parts unfolded. */
function unfolded(old: unknown, value: unknown): Line[] {
  const [before, after] = [put(old), put(value)];
  const { opened } = differenceOf(values, before, after);
  return all(opened!, (offset) => openParts(values, { old: before, value: after }, offset)).flatMap((line) => {
    const load = (offset: number) => openParts(values, line.parts!, offset);
    return line.shown.kind === "fold" ? all(load(0), load) : [line];
  });
}

const numberOf = (shown: Line["shown"]) => Number("text" in shown && shown.text);

test("the pages of a list's diff add up to the old list and the new", () => {
  const list = fc.array(fc.nat(5), { maxLength: 120, size: "max" });
  const property = fc.property(list, list, (old, value) => {
    fc.pre(String(old) !== String(value));
    const lines = unfolded(old, value);
    expect(lines.filter(({ mark }) => mark !== "removed").map(({ shown }) => numberOf(shown))).toEqual(value);
    expect(lines.filter(({ mark }) => mark !== "added").map(({ was, shown }) => numberOf(was ?? shown))).toEqual(old);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.for([11, 12, 13, 41, 42, 43])("a diff of %i keys ends with the unchanged ones, once", (keys) => {
  const added = Object.fromEntries(Array.from({ length: keys }, (_, key) => [`key${key}`, key]));
  expect(unfolded({ kept: 1 }, { kept: 1, ...added }).map(({ label }) => label)).toEqual([
    ...Object.keys(added),
    "kept",
  ]);
});

test("the passages of a long text add up to it, and none splits a character", () => {
  const text = `a${"🌊".repeat(5000)}`;
  const load = (offset: number) => openParts(values, { value: put(text) }, offset);
  const passages = all(load(0), load).map(({ shown }) => ("spans" in shown ? shown.spans[0]!.text : ""));
  expect(passages.join("")).toBe(text);
  expect(passages.filter((passage) => /\p{Surrogate}/u.test(passage))).toEqual([]);
});

test("no line carries much of a huge value", () => {
  const text = "word ".repeat(100_000);
  const huge = new Raw({ kind: "text", text });
  const calls = Array.from({ length: 100 }, () => ({ name: huge, args: { huge } }));
  const chat = message("ai", huge, { id: huge, tool_calls: calls });
  const samples = [
    huge,
    new Raw({ kind: "text", text: `${text}!` }),
    [huge, huge],
    { [text]: huge },
    new Map([[huge, huge]]),
    chat,
  ].map(put);
  const lines = samples.flatMap((value) => [
    lineOf(values, value),
    ...samples.map((old) => differenceOf(values, old, value)),
  ]);
  expect(Math.max(...lines.map((line) => JSON.stringify(line).length))).toBeLessThan(10_000);
});
