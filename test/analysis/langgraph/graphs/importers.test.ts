import { expect, test } from "vitest";
import { graphOf, IMPORTS, printShape, STATE } from "../../support/reading";

test("an importer in a folder with a dot finishes the graph", async () => {
  const graph = await graphOf({
    "graph.ts": `${IMPORTS}${STATE}export const builder = new StateGraph(State).addNode("a", () => ({}));`,
    "package.json": "{}",
    "agent.core/app.ts": `import { builder } from "../graph"; builder.addNode("b", () => ({})).compile();`,
  });
  expect(printShape(graph)).toBe("a b");
});

test("a factory's builder is compiled by an importer's function that has parameters", async () => {
  const graph = await graphOf({
    "graph.ts": `${IMPORTS}${STATE}export const make = () => new StateGraph(State).addNode("a", () => ({}));`,
    "package.json": "{}",
    "app.ts": `import { make } from "./graph"; export function serve(checkpointer) { return make().compile({ checkpointer }); }`,
  });
  expect([graph.unknown, graph.compilations.length]).toEqual([[], 1]);
});
