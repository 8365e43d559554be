import { expect, test } from "vitest";
import { makeProject, superstep } from "../../support/project";

/** Every node of each layer may route to any few of the next, and the last layer's nodes write one plain key. */
function tangle(width: number, layers: number): string {
  const layer = (depth: number) => Array.from({ length: width }, (_, index) => `n${depth}_${index}`);
  const calls = Array.from({ length: layers }, (_, depth) => depth).flatMap((depth) =>
    layer(depth).flatMap((name) => {
      const last = depth === layers - 1;
      const choices = layer(depth + 1).map((next) => `...(toss() ? ["${next}"] : [])`);
      return [
        `builder.addNode("${name}", () => (${last ? "{ result: 1 }" : "{}"}));`,
        depth === 0 ? `builder.addEdge(START, "${name}");` : "",
        last ? "" : `builder.addConditionalEdges("${name}", () => [${choices}]);`,
      ];
    }),
  );
  return `import { Annotation, START, StateGraph } from "@langchain/langgraph";
const toss = () => Math.random() < 0.5;
const builder = new StateGraph(Annotation.Root({ result: Annotation() }));
${calls.join("\n")}
export const graph = builder.compile();`;
}

test("a graph that is too tangled to plan is not passed off as understood", async () => {
  const cwd = makeProject({ "small.ts": tangle(2, 3), "tangled.ts": tangle(14, 8) }, null);
  const { findings, graphs } = JSON.parse((await superstep(["check", "--format", "json"], { cwd })).stdout);
  expect(findings).toMatchObject([{ rule: "missing-reducer", file: "small.ts" }]);
  expect(graphs).toMatchObject([
    { file: "small.ts", unknown: [] },
    { file: "tangled.ts", unknown: [{ reason: expect.stringMatching(/too tangled to plan from superstep \d+/) }] },
  ]);
});
