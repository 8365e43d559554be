// The checker's picture of each agent, against the graph that the real library compiles.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { previewOf } from "../../../../src/analysis/ide/preview";
import type { Graph, Language } from "../../../../src/analysis/model/graph";
import { GraphReader } from "../../../../src/analysis/workspace/reader";
import type { Texts } from "../../../../src/analysis/workspace/texts";
import { pythonWithClients } from "../../../support/python";
import { dedent, MAIN, withImports } from "../../rules/support/check";
import { RUNNERS } from "../../rules/support/run";
import { PRELUDES } from "./preludes";
import { nodeWithClients } from "../../../runtime/node/support/clients";

function graphsIn(language: Language, text: string): Promise<Graph[]> {
  const main = `/project/${MAIN[language]}`;
  const readFile = (file: string) => (file === main ? text : undefined);
  return new GraphReader({ readFile, isFile: (file) => file === main, list: () => [] }).graphsIn(main);
}

const programOf = (language: Language, code: string) => withImports(language, PRELUDES[language]) + dedent(code);

function nodesOf(graph: Graph): string[] {
  return graph.nodes.map(({ name }) => name.text).sort();
}

function edgesOf(graph: Graph): string[] {
  const texts = { place: () => ({}), slice: () => "" } as unknown as Texts;
  return [...new Set(previewOf(graph, [], texts).edges.map(({ from, to }) => `${from} ${to}`))].sort();
}

/** Prints the nodes of `agent`, and the edges that its builder declares. A node with no edge ends the run. */
const PRINT_SHAPE = {
  javascript: `
    const { nodes, edges, branches } = (agent.graph ?? agent).builder;
    const routes = Object.entries(branches).flatMap(([from, all]) =>
      Object.values(all).flatMap(({ ends }) => Object.values(ends).map((to) => [from, to])));
    console.log([Object.keys(nodes).sort(), [...new Set([...edges, ...routes].map((edge) => edge.join(" ")))].sort()]);`,
  python: `
    import json
    made = agent.builder
    routes = {(start, end) for start, own in made.branches.items() for each in own.values() for end in each.ends.values()}
    routes |= {(name, END) for name in made.nodes if all(name != start for start, _ in made.edges | routes)}
    print(json.dumps([sorted(made.nodes), sorted(" ".join(edge) for edge in made.edges | routes)]))`,
};

const AGENTS: Record<Language, Record<string, string>> = {
  javascript: {
    "no tools": `const agent = createAgent({ model });`,
    "a tool that returns directly": `
      const agent = createAgent({ model, tools: [tool(() => "", { ...about("last"), returnDirect: true })] });`,
    "hooks of each kind": `
      const all = (name: string) => createMiddleware({
        name,
        beforeAgent: { canJumpTo: ["end"], hook() {} },
        beforeModel: { canJumpTo: ["end", "tools"], hook() {} },
        afterModel: { canJumpTo: ["model"], hook() {} },
        afterAgent() {},
      });
      const agent = createAgent({ model, tools: [look], middleware: ["a", "b"].map(all) });`,
    "a response format": `
      const agent = createAgent({ model, responseFormat: z.object({}), middleware: [{ name: "a", afterModel() {} }] });`,
    "a middleware's tools": `const agent = lc.createAgent({ model, middleware: [{ name: "a", tools: [look] }] });`,
    "the library's middleware": `
      const agent = createAgent({ model, middleware: [
        lc.humanInTheLoopMiddleware({ interruptOn: { look: true } }), lc.modelCallLimitMiddleware({ runLimit: 1 }),
        lc.piiMiddleware("email"), lc.piiRedactionMiddleware(), lc.todoListMiddleware(), lc.contextEditingMiddleware(),
        lc.summarizationMiddleware({ model, trigger: { messages: 9 } }), lc.toolRetryMiddleware(),
        lc.toolCallLimitMiddleware({ toolName: "look", runLimit: 1 }), lc.modelFallbackMiddleware(model),
        lc.dynamicSystemPromptMiddleware(() => ""), lc.llmToolSelectorMiddleware({}), lc.modelRetryMiddleware(),
      ] });`,
    "a ReAct agent": `const agent = createReactAgent({ llm: model, tools: [look] });`,
    "a ReAct agent with every option": `
      const agent = createReactAgent({
        llm: model, tools: [], preModelHook: () => ({}), postModelHook: () => ({}), responseFormat: z.object({}),
      });`,
  },
  python: {
    "no tools": `agent = create_agent(model)`,
    "a tool that returns directly": `
      @tool(return_direct=True)
      def last():
          """Ends."""
      agent = create_agent(model, [last])`,
    "hooks of each kind": `
      class A(AgentMiddleware):
          @hook_config(can_jump_to=["end"])
          def before_agent(self, state, runtime): ...
          @hook_config(can_jump_to=["end", "tools"])
          async def abefore_model(self, state, runtime): ...
          def after_model(self, state, runtime): ...
          def after_agent(self, state, runtime): ...
      class B(A):
          tools = [look]
          @property
          def name(self):
              return "second"
      @after_model(can_jump_to=["model"], name="third")
      def c(state, runtime): ...
      agent = create_agent(model, middleware=[A(), B(), c])`,
    "a response format": `
      @dataclass
      class Answer:
          text: str
      agent = create_agent(model, [look], response_format=Answer)`,
    "the library's middleware": `
      class Short(SummarizationMiddleware): ...
      agent = create_agent(model, middleware=[
          HumanInTheLoopMiddleware({"look": True}), ModelCallLimitMiddleware(run_limit=1), PIIMiddleware("email"),
          Short(model), TodoListMiddleware(), ToolCallLimitMiddleware(tool_name="look", run_limit=1),
          ToolRetryMiddleware(), ModelFallbackMiddleware(model), ContextEditingMiddleware(), ShellToolMiddleware(),
          LLMToolSelectorMiddleware(), ModelRetryMiddleware(),
      ])`,
    "a ReAct agent with no tools": `agent = create_react_agent(model, [])`,
    "a ReAct agent with every option": `
      agent = create_react_agent(
          model, [look], pre_model_hook=lambda state: {}, post_model_hook=lambda state: {}, response_format=dict
      )`,
  },
};

/** Each on its own, since one that needs a `tools` node would hide that of another. */
const ALONE: Record<Language, string[]> = {
  javascript: [
    "humanInTheLoopMiddleware({ interruptOn: {} })",
    "modelRetryMiddleware()",
    "toolRetryMiddleware()",
    "toolEmulatorMiddleware()",
    "toolErrorMiddleware({ onError: () => '' })",
    "todoListMiddleware()",
    "toolCallLimitMiddleware({ runLimit: 1 })",
    "anthropicPromptCachingMiddleware()",
    "bedrockPromptCachingMiddleware()",
  ],
  python: [
    "HumanInTheLoopMiddleware({'look': True})",
    "ModelRetryMiddleware()",
    "ToolRetryMiddleware()",
    "ContextEditingMiddleware()",
    "LLMToolEmulator(model=model)",
    "ToolErrorMiddleware(lambda error, request: '')",
    "TodoListMiddleware()",
    "FilesystemFileSearchMiddleware(root_path='.')",
    "ModelRefusalMiddleware()",
    "ToolCallLimitMiddleware(run_limit=1)",
    "PIIMiddleware('email')",
  ],
};

describe.each(["javascript", "python"] as const)("in %s", (language) => {
  test.each(ALONE[language])("the nodes of %s", async (made) => {
    const code =
      language === "python"
        ? `agent = create_agent(model, middleware=[${made}])`
        : `const agent = createAgent({ model, middleware: [lc.${made}] });`;
    const program = programOf(language, code);
    const { output, error } = await RUNNERS[language](program + dedent(PRINT_SHAPE[language]));
    expect(error).toBeUndefined();
    expect(nodesOf((await graphsIn(language, program))[0]!)).toEqual(JSON.parse(output)[0]);
  });

  test.each(Object.entries(AGENTS[language]))("%s", async (_name, code) => {
    const program = programOf(language, code);
    const { output, error } = await RUNNERS[language](program + dedent(PRINT_SHAPE[language]));
    expect(error).toBeUndefined();
    const graphs = await graphsIn(language, program);
    expect(graphs).toMatchObject([{ name: "agent", kind: "agent", unknown: [] }]);
    expect([nodesOf(graphs[0]!), edgesOf(graphs[0]!)]).toEqual(JSON.parse(output));
  });
});

test("a deep agent in Python", async () => {
  const program = programOf(
    "python",
    `
    from deepagents import create_deep_agent
    @before_agent
    def own(state, runtime): ...
    agent = create_deep_agent(model, middleware=[own], skills=["/"], memory=["/a.md"], interrupt_on={"ls": True})`,
  );
  const output = execFileSync(await pythonWithClients(), ["-c", program + dedent(PRINT_SHAPE.python)]);
  const [graph] = await graphsIn("python", program);
  expect([nodesOf(graph!), edgesOf(graph!)]).toEqual(JSON.parse(String(output)));
});

test("a deep agent in JavaScript", async () => {
  const program = `
    const { createDeepAgent } = require("deepagents");
    const { FakeToolCallingModel } = require("langchain");
    const agent = createDeepAgent({
      model: new FakeToolCallingModel(), middleware: [{ name: "own", beforeAgent() {} }],
      skills: ["/"], memory: ["/a.md"], interruptOn: { ls: true },
    });`;
  const print = PRINT_SHAPE.javascript.replace("console.log(", 'console.log("%j", ');
  const output = execFileSync(process.execPath, ["-e", program + print], { cwd: await nodeWithClients() });
  const [graph] = await graphsIn("javascript", program);
  expect([nodesOf(graph!), edgesOf(graph!)]).toEqual(JSON.parse(String(output)));
});

test.each([
  ["python", `@entrypoint()\ndef plan(topic): ...`, "print(*plan.nodes)"],
  ["javascript", `const flow = entrypoint("plan", () => 1);`, "console.log(Object.keys(flow.nodes).join())"],
] as const)("an entrypoint in %s", async (language, code, print) => {
  const program = programOf(language, code);
  const graphs = await graphsIn(language, program);
  expect(graphs).toMatchObject([{ kind: "entrypoint", unknown: [] }]);
  expect({ output: nodesOf(graphs[0]!).join() }).toEqual(await RUNNERS[language](program + print));
});

test("a middleware under a condition may be passed by", async () => {
  const code = `
    import os
    @before_model
    def log(state, runtime): ...
    agent = create_agent(model, middleware=[log] if os.environ.get("LOG") else [])`;
  const [graph] = await graphsIn("python", programOf("python", code));
  expect(edgesOf(graph!)).toEqual([
    "__start__ log.before_model",
    "__start__ model",
    "log.before_model model",
    "model __end__",
  ]);
});

test.each([
  ["middleware=[unheard_of()]", "A middleware is not known"],
  ["**settings()", "The agent's options are not all known"],
])("%s leaves the agent partly understood", async (options, reason) => {
  const [graph] = await graphsIn("python", programOf("python", `agent = create_agent(model, ${options})`));
  expect(graph!.complete).toEqual({ channels: false, nodes: false, edges: false });
  expect(graph!.unknown[0]!.reason).toContain(reason);
});

test.each([
  ["python", "from langchain.agents import create_react_agent\nagent = create_react_agent(model, [], prompt)", 0],
  ["python", "import langchain\ndef create_agent(): ...\nagent = create_agent()", 0],
  ["python", "from langchain.agents import (\n  create_agent as make,\n)\nagent = make(model)", 1],
  ["python", "import langchain.agents\ndef build():\n  return langchain.agents.create_agent(model)", 1],
  ["python", "from langgraph import prebuilt as made\nmade.create_react_agent(model, [])", 1],
  ["python", "import langchain, helpers\nhelpers.create_agent(model)", 0],
  ["javascript", 'import { createReactAgent } from "langchain/agents";\ncreateReactAgent({});', 0],
  ["javascript", 'const { createAgent: make } = await import("langchain");\nmake({ model });', 1],
] as const)("%s: %j has %i agents", async (language, text, count) => {
  expect(await graphsIn(language, text)).toHaveLength(count);
});
