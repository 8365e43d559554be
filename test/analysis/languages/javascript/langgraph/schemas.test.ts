import { expect, test } from "vitest";
import { graphOf, IMPORTS, printChannels, printOutcomes } from "../../../support/reading";

const HEAD = `${IMPORTS}import { z } from "zod"; import { lost } from "./lost";
  import { MessagesValue, MessagesZodMeta, MessagesZodState, UntrackedValue } from "@langchain/langgraph";
  import { registry, withLangGraph } from "@langchain/langgraph/zod";
  const add = (a, b) => a.concat(b);
  const list = withLangGraph(z.array(z.string()), { reducer: { fn: add } });
  const A = Annotation.Root({ a: Annotation<string>, log: Annotation({ reducer: add }) });\n`;

// prettier-ignore
test.each([
  [`Annotation.Root({ ...MessagesAnnotation.spec, ...A.spec, b: A.spec.log })`, "messages:messages a log:append b:append"],
  [`Annotation.Root({ ...A.spec, log: Annotation<string[]>() })`, "a log"],
  [`Annotation.Root({ ...lost.spec, b: lost.field })`, "b:opaque …"],
  [`Annotation.Root({ b: Annotation(add) })`, "b!ignored"],
  [`Annotation.Root({ b: Annotation({ reducer: add, default: [] }) })`, "b:append!throws"],
  [`A.spec`, "a log:append"],
  [`{ input: Annotation<string>(), state: Annotation<string>() }`, "input state"],
  [`{ channels: { a: null, b: { value: add }, c: { value: null }, d: { reducer: add }, e: add } }`, "a b:append c d:append e!ignored"],
  [`{ channels: A.spec }`, "a log:append"],
  [`{ stateSchema: A, output: Annotation.Root({ b: Annotation() }) }`, "a log:append b"],
  [`{ input: A, output: Annotation.Root({ log: Annotation() }) }`, "a log:append"],
  [`new StateSchema({ a: z.string(), m: MessagesValue, b: new ReducedValue(z.array(z.string()), { reducer: add }) })`, "a m:messages b:append"],
  [`new StateSchema({ a: new UntrackedValue(z.string()), b: new UntrackedValue(z.string(), { guard: false }), c: list })`, "a b:replace c!ignored"],
  [`new StateSchema({ ...new StateSchema({ a: z.string() }).fields, b: z.number() })`, "a b"],
  [`z.object({ a: z.string().optional(), list })`, "a list:append"],
  [`z.object({ a: z.string(), list }).extend({ b: z.number() }).omit({ a: true })`, "list:append b"],
  [`z.object({ ...MessagesZodState.shape }).merge(z.object({ list })).strict()`, "messages:messages list:append"],
  [`z.object({ list }).partial()`, "list!ignored"],
  [`z.object({ list: list.default([]) })`, "list!ignored"],
  [`z.object({ a: z.array(z.string()).default([]).register(registry, { reducer: { fn: add } }) })`, "a:append"],
  [`z.object({ a: z.array(z.string()).default(() => []).langgraph.reducer(add, z.string()) })`, "a:append"],
  [`z.object({ a: z.custom().register(registry, MessagesZodMeta) })`, "a:messages"],
  [`z.object({ a: z.array(z.string()).meta({ reducer: add }) })`, "a!ignored"],
  [`z.object({ a: withLangGraph(z.array(z.string()), { reducer: add }) })`, "a:append!throws"],
  [`z.object({ a: withLangGraph(z.array(z.string()), lost) })`, "a:opaque"],
  [`lost`, "…"],
])("%s", async (schema, channels) => {
  expect(printChannels(await graphOf(`${HEAD}new StateGraph(${schema}).compile();`))).toBe(channels);
});

test("keys are marked as input, output or private", async () => {
  const graph = await graphOf(`${HEAD}const one = (key) => z.object({ [key]: z.string() });
    new StateGraph({ state: one("a"), input: one("b"), output: one("c") }).addNode("n", () => ({}), { input: one("d") }).compile();`);
  const marks = graph.channels.map((key) => [key.name.text, key.input, key.output, key.private]);
  expect(marks).toEqual([
    ["a", false, false, false],
    ["b", true, false, false],
    ["c", false, true, false],
    ["d", false, false, true],
  ]);
});

// prettier-ignore
test.each([
  [`new ToolNode([tool(() => "a", {})])`, "messages"],
  [`new ToolNode([tool(() => new Command({ goto: "b", update: { a: 1 } }), {})])`, "a >b | messages"],
  [`RunnableLambda.from(() => ({ a: 1 })).withConfig({})`, "a"],
])("the node %s", async (action, outcomes) => {
  const graph = await graphOf(`${HEAD}import { ToolNode } from "@langchain/langgraph/prebuilt";
    import { tool } from "@langchain/core/tools"; import { RunnableLambda } from "@langchain/core/runnables";
    new StateGraph(MessagesAnnotation).addNode("n", ${action}).compile();`);
  expect(printOutcomes(graph.nodes[0]!)).toBe(outcomes);
});
