// Files as they are really saved and typed.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { GraphReader } from "../../../../src/analysis/workspace/reader";
import { checkGraphs } from "../../../../src/analysis/rules";
import { parse } from "../../../../src/analysis/languages/python/lowering/tree";
import { graphOf, memoryHost } from "../../support/reading";
import { applyFix } from "../../rules/support/check";

const folder = path.join(__dirname, "../../../cli/check/fixtures/python");
const PROGRAMS = fs
  .readdirSync(folder)
  .filter((name) => fs.existsSync(path.join(folder, name, "main.py")))
  .map((name) => fs.readFileSync(path.join(folder, name, "main.py"), "utf8"))
  .filter((text) => text.includes("StateGraph("));

async function findingsIn(text: string) {
  const host = memoryHost({ "main.py": text });
  const reader = new GraphReader(host);
  const { findings, failures } = checkGraphs(await reader.graphsIn("/project/main.py"), host, reader.fixerFor);
  expect(failures).toEqual([]);
  return findings;
}

/** Each finding, with the text that it points at. */
async function shown(text: string): Promise<string[]> {
  const findings = await findingsIn(text);
  return findings.map(({ rule, span }) => `${rule} ${text.slice(span.start, span.end).replace(/\s/g, "")}`);
}

test("line endings, tabs and characters outside the basic plane change no finding", async () => {
  for (const text of PROGRAMS) {
    const saved = `# 😀 é\n${text}`.replace(/^( {4})+/gm, (spaces) => "\t".repeat(spaces.length / 4));
    const expected = await shown(text);
    for (const newline of ["\r\n", "\r"]) expect(await shown(saved.replaceAll("\n", newline))).toEqual(expected);
  }
});

test("every fix parses, and clears its finding", async () => {
  let applied = 0;
  for (const text of PROGRAMS) {
    const findings = await findingsIn(text);
    for (const { rule, fixes, message } of findings) {
      for (const fix of fixes) {
        expect(fix.edits(), `${fix.title}: ${message}`).not.toEqual([]);
        const fixed = applyFix({ "main.py": text }, fix)["main.py"]!;
        const count = (all: typeof findings) => all.filter((finding) => finding.rule === rule).length;
        expect(parse(fixed).errors, fixed).toEqual([]);
        expect(count(await findingsIn(fixed)), fixed).toBeLessThan(count(findings));
        applied++;
      }
    }
  }
  expect(applied).toBeGreaterThan(20);
});

test.each([`g.add_node("b", `, `g.add_edge("a", "b`, `def b(state):`, `g.`, `x = {"a": `])(
  "with %s half typed, the graph is not taken to be complete",
  async (typed) => {
    const start = `from langgraph.graph import StateGraph, MessagesState\ng = StateGraph(MessagesState)\n`;
    const graph = await graphOf({
      "main.py": `${start}g.add_node("a", lambda s: {})\n${typed}\ng.compile(\n)\n${typed}`,
    });
    expect(graph.complete.nodes).toBe(false);
  },
);

test("a graph whose construction does not parse is listed as unknown", async () => {
  const { unknown } = await graphOf({ "main.py": "from langgraph.graph import StateGraph\ng = StateGraph(State, (" });
  expect(unknown).toHaveLength(1);
});

test("code that is nested too deeply is refused by name", async () => {
  const text = `from langgraph.graph import StateGraph\nx = ${"[".repeat(20_000)}${"]".repeat(20_000)}`;
  await expect(graphOf({ "main.py": text })).rejects.toThrow("nested too deeply");
});

test("no damage to a program makes the checker or a fix throw", async () => {
  const PIECES = [
    "(",
    ")",
    "[",
    "]",
    "{",
    ":",
    ",",
    "*",
    "**",
    '"',
    "\n",
    "\t",
    ".",
    "=",
    "@",
    "lambda ",
    " if ",
    " for ",
    "class ",
    "del ",
    "\\",
    "f'{",
    "match x:\n case ",
  ];
  const damage = fc.record({
    at: fc.nat(),
    length: fc.nat(30),
    text: fc.oneof(fc.constantFrom("", ...PIECES), fc.nat()),
  });
  const property = fc.asyncProperty(
    fc.constantFrom(...PROGRAMS),
    fc.array(damage, { minLength: 1, maxLength: 3 }),
    async (program, damages) => {
      const damaged = damages.reduce((text, { at, length, text: piece }) => {
        const inserted = typeof piece === "string" ? piece : text.slice(piece % text.length).slice(0, 25);
        const start = at % text.length;
        return text.slice(0, start) + inserted + text.slice(start + (length > 20 ? 0 : length));
      }, program);
      for (const { span, fixes } of await findingsIn(damaged)) {
        expect(span.end).toBeLessThanOrEqual(damaged.length);
        for (const fix of fixes) fix.edits();
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: process.env.SUPERSTEP_SLOW_TESTS ? 5_000 : 400, endOnFailure: true });
});
