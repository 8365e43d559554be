// Wide graphs, each with 2^60 routes. Every one is checked in a form that is clean and in one that clashes on one route.
import assert from "node:assert/strict";
import type { Host } from "../src/analysis/model/host";
import { GraphReader } from "../src/analysis/workspace/reader";
import { checkGraphs } from "../src/analysis/rules";
import { scheduleOf } from "../src/analysis/schedule/schedule";
import { report, time } from "./support/report";

const WIDTH = 60;
const FILE = "/bench/graph.ts";
const branches = Array.from({ length: WIDTH }, (_, i) => i);

const SHAPES: Record<string, string> = {
  "that end": "",
  "that meet in a deferred node": `builder.addNode("meet", () => ({}), { defer: true });
    ${branches.map((i) => `builder.addEdge("left${i}", "meet").addEdge("right${i}", "meet");`).join("\n")}`,
  "that meet, in a cycle": `builder.addNode("meet", () => ({}));
    ${branches.map((i) => `builder.addEdge("left${i}", "meet").addEdge("right${i}", "meet");`).join("\n")}
    builder.addConditionalEdges("meet", () => (Math.random() < 0.5 ? "split" : END), ["split", END]);`,
};

function program(ending: string, clashes: boolean): string {
  const branch = (i: number): string => `
    builder.addNode("test${i}", () => ({})).addEdge("split", "test${i}");
    builder.addNode("left${i}", () => ({ result${i}: "left" }));
    builder.addNode("right${i}", () => ({ result${clashes && i === WIDTH - 1 ? 0 : i}: "right" }));
    builder.addConditionalEdges("test${i}", (state) => (state.input${i} ? "left${i}" : "right${i}"), ["left${i}", "right${i}"]);`;
  return `import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
    const State = Annotation.Root({ ${branches.map((i) => `input${i}: Annotation, result${i}: Annotation`).join(", ")} });
    const builder = new StateGraph(State).addNode("split", () => ({})).addEdge(START, "split");
    ${branches.map(branch).join("")}
    ${ending}
    export const graph = builder.compile();`;
}

async function main(): Promise<void> {
  for (const [shape, ending] of Object.entries(SHAPES)) {
    let slowest = 0;
    for (const clashes of [false, true]) {
      const source = program(ending, clashes);
      const host: Host = {
        readFile: (file) => (file === FILE ? source : undefined),
        isFile: (file) => file === FILE,
        list: () => [],
      };
      const graphs = await new GraphReader(host).graphsIn(FILE);
      slowest = Math.max(slowest, await time(() => checkGraphs(graphs, host)));
      assert.deepEqual(graphs[0]?.unknown, []);
      assert.ok(scheduleOf(graphs[0]).complete, "the schedule ran out of work");
      assert.deepEqual(
        checkGraphs(graphs, host).findings.map(({ rule }) => rule),
        clashes ? ["missing-reducer"] : [],
      );
    }
    report(`${WIDTH} parallel two-way routers ${shape}, all rules`, slowest, "ms", 1000);
  }
}

void main();
