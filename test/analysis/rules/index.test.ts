import { expect, test, vi } from "vitest";
import { GraphReader } from "../../../src/analysis/workspace/reader";
import { checkGraphs } from "../../../src/analysis/rules";
import { check } from "./support/check";

const HEAD = `import { Annotation, Command, START, StateGraph } from "@langchain/langgraph";`;

vi.mock("../../../src/analysis/rules/needless-command", () => ({
  needlessCommand: {
    id: "needless-command",
    check: ({ name }: { name: string }) => {
      if (name === "broken") throw new Error("A fault in one rule");
      return [];
    },
  },
}));

test("a rule that throws does not silence the others", async () => {
  const source = `${HEAD}
    const broken = new StateGraph(Annotation.Root({})).addNode("a", () => ({ lost: 1 })).addEdge(START, "a").compile();`;
  const host = { readFile: () => source, isFile: (file: string) => file === "/main.ts", list: () => [] };
  const { findings, failures } = checkGraphs(await new GraphReader(host).graphsIn("/main.ts"), host);
  expect(findings).toMatchObject([{ rule: "unknown-key" }]);
  expect(failures).toMatchObject([{ rule: "needless-command", error: { message: "A fault in one rule" } }]);
});

test("a fault in code that graphs share is reported once, and a clash once for each graph", async () => {
  const graph = `${HEAD}
    import { State, write } from "./shared";
    new StateGraph(State).addNode("a", write).addNode("b", write).addEdge(START, "a").addEdge(START, "b").compile();`;
  const findings = await check({
    "one.ts": graph,
    "two.ts": graph,
    "shared.ts": `${HEAD}
      export const State = Annotation.Root({ n: Annotation({ default: () => 1 }) });
      export const write = () => ({ n: 2 });`,
  });
  expect(findings.map(({ rule }) => rule)).toEqual(["ignored-default", "missing-reducer", "missing-reducer"]);
});

test("a clash links to the other writes and to the key, across files", async () => {
  const [finding] = await check({
    "graph.ts": `${HEAD}
      import { a } from "./a";
      import { b } from "./b";
      new StateGraph(Annotation.Root({ n: Annotation })).addNode({ a, b }).addEdge(START, "a").addEdge(START, "b").compile();`,
    "a.ts": "export const a = () => ({ n: 1 });",
    "b.ts": "export const b = () => ({ n: 2 });",
  });
  expect(finding).toMatchObject({
    span: { file: "/project/b.ts" },
    related: [
      { span: { file: "/project/a.ts" }, message: "`a` also writes `n`." },
      { span: { file: "/project/graph.ts" }, message: "`n` is declared here." },
    ],
  });
});

test("each graph that a factory makes is checked", async () => {
  const findings = await check({
    "main.ts": `${HEAD}
      const make = (second) => new StateGraph(Annotation.Root({ x: Annotation, y: Annotation }))
        .addNode({ a: () => ({ x: 1 }), b: () => ({ [second]: 2 }) }).addEdge(START, "a").addEdge(START, "b").compile();
      export const apart = make("y");
      export const together = make("x");`,
  });
  expect(findings).toMatchObject([{ rule: "missing-reducer" }]);
});
