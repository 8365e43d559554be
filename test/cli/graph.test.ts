import { expect, test } from "vitest";
import { CLASH, LEFTOVER_EDGE } from "../support/programs";
import { makeProject, superstep } from "../support/project";

const graph = (files: Record<string, string>, ...args: string[]) =>
  superstep(["graph", ...args], { cwd: makeProject(files, null) });

const EVERY_KIND = `import { Annotation, Command, END, Send, START, StateGraph } from "@langchain/langgraph";
const State = Annotation.Root({ items: Annotation<string[]>() });
export const graph = new StateGraph(State)
  .addNode("plan", () => ({}))
  .addNode("work", () => new Command({ goto: "end" }), { ends: ["end"] })
  .addNode("end", () => ({}))
  .addNode('<b>"x"</b> --> %%{y}\\n\\u001b \`__z__\` 图', () => ({}))
  .addEdge(START, "plan")
  .addConditionalEdges("plan", (state) => state.items.map((item) => new Send("work", { item })), ["work"])
  .addConditionalEdges("end", (state) => (state.items.length ? "again" : "done"), { again: "plan", done: END })
  .addEdge(["plan", "work"], END)
  .compile();
`;

test("draws each kind of edge, and names stay text", async () => {
  expect((await graph({ "graph.ts": EVERY_KIND })).stdout).toBe(`flowchart TD
  g0_start(["START"])
  g0_0["plan"]
  g0_1["work"]
  g0_2["end"]
  g0_3["#60;b#62;#34;x#34;#60;#47;b#62; #45;#45;#62; #37;#37;#123;y#125;#10;#27; #96;#95;#95;z#95;#95;#96; 图"]
  g0_end(["END"])
  g0_start --> g0_0
  g0_0 -->|"join"| g0_end
  g0_1 -->|"join"| g0_end
  g0_0 ==>|"Send"| g0_1
  g0_2 -.->|"again"| g0_0
  g0_2 -.->|"done"| g0_end
  g0_1 -.->|"goto"| g0_2
`);
});

test("several graphs make one diagram, and findings do not fail it", async () => {
  const { status, stdout } = await graph({ ...CLASH, "desk.ts": LEFTOVER_EDGE });
  expect(status).toBe(0);
  expect(stdout.match(/flowchart.*|subgraph.*/g)).toEqual([
    "flowchart TD",
    'subgraph g0 ["desk in desk.ts"]',
    'subgraph g1 ["graph in graph.ts"]',
  ]);
});

test("json has nodes and channels with their places", async () => {
  expect(JSON.parse((await graph(CLASH, "--format", "json")).stdout).graphs).toMatchObject([
    {
      name: "graph",
      place: { file: "graph.ts", line: 8 },
      nodes: [{ name: "left", writes: ["notes"] }, { name: "right" }],
      channels: [
        { name: "topic" },
        { name: "notes", writers: ["left", "right"], place: { file: "state.ts", line: 5 } },
      ],
    },
  ]);
});

test("says so where there is no graph", async () => {
  expect(await graph({ "a.ts": "" })).toEqual({
    status: 0,
    stdout: "",
    stderr: "superstep: Found no graph or agent in .\n",
  });
});
