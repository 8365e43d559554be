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
