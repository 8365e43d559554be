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

test("a large helper that is skipped is recorded", async () => {
  const { skippedHelper } = await pythonNode("text = text.strip(); ".repeat(30));
  expect(skippedHelper?.reason).toBe("`confirm` is not followed.");
});
