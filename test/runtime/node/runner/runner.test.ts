import { expect, test, vi } from "vitest";
import { findGraph } from "../../../../src/runtime/node/runner/exported";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { createAgent, FakeToolCallingModel } from "langchain";
import { makeProject } from "../../../support/project";
import { builderSource, IMPORT, makeProjectWithoutTsx, REQUIRE, traced } from "../../../support/tracing";

const builder = new StateGraph(Annotation.Root({ a: Annotation() })).addNode("n", () => ({})).addEdge(START, "n");
const compiled = builder.compile();
const agent = createAgent({ model: new FakeToolCallingModel(), tools: [] });
const find = (namespace: Record<string, unknown>, graph = "graph") =>
  findGraph(namespace, { file: "/app/agent.ts", graph }, { marker: compiled });

test.each([
  ["a compiled graph", { graph: compiled }],
  ["a builder", { graph: builder }],
  ["a promise", { graph: Promise.resolve(compiled) }],
  ["a factory, which gets the config", { graph: async (config: { marker: unknown }) => config.marker }],
  ["a factory of a builder", { graph: () => builder }],
  ["a graph with config attached", { graph: compiled.withConfig({ runName: "named" }) }],
  ["an object that holds a graph", { graph: { graph: compiled } }],
  ["a CommonJS export that Node cannot name", { default: { graph: compiled } }],
])("finds %s", async (_name, namespace) => {
  const { graph, engine } = await find(namespace);
  expect(engine).toMatchObject({ lg_is_pregel: true });
  expect(await graph.invoke({ a: 1 }, {})).toEqual({ a: 1 });
});

test("a factory gets the runtime that LangGraph's server gives it", async () => {
  const graph = vi.fn(() => compiled);
  await findGraph({ graph }, { file: "agent.ts", graph: "graph", context: { user: "ann" } }, {});
  const runtime = { accessContext: "threads.create_run", executionRuntime: { context: { user: "ann" } } };
  expect(graph).toHaveBeenCalledWith({}, runtime);
});

test("invokes a prebuilt agent itself, and gives memory to the graph in it", async () => {
  const { graph, engine } = await find({ default: agent }, "default");
  expect(graph).toBe(agent);
  expect(engine).toBe(agent.graph);
});

test.each([
  [
    { app: compiled, State: {} },
    'agent.ts does not export "graph". Set "graph" to one of its exports: "app", "State".',
  ],
  [{}, 'agent.ts does not export "graph". Export the graph.'],
  [{ graph: 5 }, '"graph" in agent.ts is not a graph.'],
  [{ graph: class {} }, '"graph" in agent.ts is not a graph.'],
  [{ graph: () => undefined }, '"graph" in agent.ts is not a graph.'],
])("refuses what is no graph (%#)", async (namespace, message) => {
  await expect(find(namespace)).rejects.toThrow(message);
});

const REPORT = `const { configurable, context, recursionLimit } = config;
console.log(typeof configurable.thread_id, configurable.user, context.tier, recursionLimit, process.env.GREETING,
  graph.store instanceof langgraph.InMemoryStore, graph.checkpointer instanceof langgraph.MemorySaver)`;

test.each([
  ["agent.mjs", `${IMPORT} import * as langgraph from "@langchain/langgraph";`, "export const graph ="],
  ["agent.cjs", `${REQUIRE} const langgraph = require("@langchain/langgraph");`, "const graph = exports.graph ="],
  ["agent.ts", `${IMPORT} import * as langgraph from "@langchain/langgraph";`, "export const graph ="],
])("runs an id of langgraph.json in %s, with memory from the program's own LangGraph", async (file, head, exported) => {
  const folder = makeProjectWithoutTsx({
    "langgraph.json": JSON.stringify({ graphs: { helper: `./src/${file}:graph` }, env: ".env" }),
    ".env": "GREETING=hello",
    "input.json": `\uFEFF{\r\n"log": ["入力"]\r\n}`,
    [`src/${file}`]: `${head}\n${builderSource(REPORT)}\n${exported} builder.compile();\nsetInterval(() => {}, 1000);`,
  });
  const config = JSON.stringify({ recursionLimit: 7, configurable: { user: "ada" } });
  const args = ["--graph", "helper", "--input", "input.json", "--config", config, "--context", '{"tier":"gold"}'];
  expect(await traced(folder, args)).toMatchObject({
    status: 0,
    stdout: "string ada gold 7 hello true true\n{ log: [ '入力', 'first', 'second' ] }\n",
    stderr: "",
    runs: ["first,second"],
  });
});

test("keeps the graph's own checkpointer and the given thread, and fails as the graph does", async () => {
  const folder = makeProject({
    "agent.mjs": `${IMPORT} import { MemorySaver } from "@langchain/langgraph";
const checkpointer = new MemorySaver();
${builderSource(`throw new Error(Object.keys(checkpointer.storage).join())`)}
export default builder.compile({ checkpointer });`,
  });
  const config = '{"configurable":{"thread_id":"mine"}}';
  const { status, stderr, recording } = await traced(folder, ["agent.mjs", "--graph", "default", "--config", config]);
  expect(status).toBe(1);
  expect(stderr).toContain("Error: mine");
  expect(recording.runs).toMatchObject([{ thread: "mine", status: "error" }]);
});
