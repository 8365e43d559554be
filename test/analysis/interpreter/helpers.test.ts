// Helpers that are not followed, or only in part.
import { expect, test } from "vitest";
import { pythonGraph, STATE as PY_STATE } from "../languages/python/reading";
import { graphOf, IMPORTS, printShape, STATE } from "../support/reading";

test.each([
  ["loginFlow", "a +nodes +edges"],
  ["errorRoutes", "a +nodes +edges"],
  ["logGraph", "a"],
])("a builder that is passed to a package's %s", async (name, shape) => {
  const graph = await graphOf(`${IMPORTS}import { ${name} } from "a-package";\n${STATE}
    const builder = new StateGraph(State).addNode("a", () => ({}));
    ${name}(builder);
    builder.compile();`);
  expect(printShape(graph)).toBe(shape);
});

const PROSE = "Asks a person whether the draft may be sent. ".repeat(20);

async function pythonNode(padding: string) {
  const graph = await pythonGraph(
    PY_STATE,
    `def ask(text): return interrupt(text)
def confirm(text):
    ${padding}
    return ask(text)
def review(state):
    confirm(state["text"])
    return {}
StateGraph(State).add_node(review).compile()`,
  );
  return graph.nodes[0]!;
}

test("a long docstring hides no interrupt one call deeper", async () => {
  const { interrupts, skippedHelper } = await pythonNode(`"""${PROSE}"""`);
  expect([interrupts.length, skippedHelper]).toEqual([1, undefined]);
});

test("a long comment or prompt hides no interrupt one call deeper", async () => {
  const graph = await graphOf(`${IMPORTS}${STATE}
    const ask = (text) => interrupt(text);
    function confirm(text) { /* ${PROSE} */ return ask("${PROSE}" + text); }
    new StateGraph(State).addNode("a", (s) => { confirm(s.text); return {}; }).compile();`);
  expect(graph.nodes[0]!.interrupts).toHaveLength(1);
});

test("a large helper is entered if it leads to an interrupt", async () => {
  const { interrupts } = await pythonNode("text = text.strip(); ".repeat(30));
  expect(interrupts).toHaveLength(1);
});

const BUSY = "text = text.trim();".repeat(60);

test.each([
  ["interrupts", "interrupt(text)", { interrupts: 1, mutations: 0, skipped: false }],
  ["changes a part of the state", "const all = items; all.push(text)", { interrupts: 0, mutations: 1, skipped: false }],
  ["does neither", "const all = []; all.push(items)", { interrupts: 0, mutations: 0, skipped: true }],
])("a large helper in another file, three calls down, that %s", async (_name, code, expected) => {
  const { nodes, unknown } = await graphOf({
    "main.ts": `${IMPORTS}import { service } from "./service";\n${STATE}
      new StateGraph(State).addNode("a", (s) => { service.run(s.items, s.text); return {}; }).compile();`,
    "service.ts": `import { last } from "./last";
      class Service { run(items, text) { ${BUSY} this.next(items, text); } next(items, text) { ${BUSY} last(items, text); } }
      export const service = new Service();`,
    "last.ts": `${IMPORTS}export function last(items, text) { ${BUSY} ${code}; }`,
  });
  const { interrupts, mutations, skippedHelper } = nodes[0]!;
  expect({ interrupts: interrupts.length, mutations: mutations.length, skipped: !!skippedHelper }).toEqual(expected);
  expect(unknown).toEqual([]);
});

test("a helper that may interrupt and cannot be entered is an unknown", async () => {
  const { unknown } = await graphOf(`${IMPORTS}${STATE}
    function* ask() { yield interrupt("?"); }
    new StateGraph(State).addNode("a", () => { ask().next(); return {}; }).compile();`);
  expect(unknown.map(({ reason }) => reason)).toEqual(["`ask` may interrupt or change the state, but is a generator."]);
});
