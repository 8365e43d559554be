import { expect, it } from "vitest";
import { chain, compare, type Library } from "../support/debugged";
import { since, type Version } from "../support/versions";

export function agents(lg: Library, version: Version): void {
  /** Calls the tool once, then answers. */
  function fakeModel() {
    const { AIMessage } = lg.require("@langchain/core/messages");
    return new (class extends lg.require("@langchain/core/language_models/chat_models").BaseChatModel {
      apiKey = "sk-secret";
      _llmType() {
        return "fake";
      }
      bindTools = () => this;
      async _generate(messages: unknown[]) {
        const tool_calls = messages.length > 1 ? [] : [{ id: "c1", name: "research", args: {} }];
        return { generations: [{ text: "", message: new AIMessage({ content: "done", tool_calls }) }] };
      }
    })({});
  }

  const makers: [string, Version, (model: unknown, tools: unknown[]) => { invoke(input: object): Promise<unknown> }][] =
    [
      [
        "createReactAgent",
        "0.2",
        (llm, tools) => lg.require("@langchain/langgraph/prebuilt").createReactAgent({ llm, tools }),
      ],
      [
        "createAgent",
        "1.0",
        (model, tools) => {
          const { createAgent, createMiddleware } = lg.require("langchain");
          const middleware = [createMiddleware({ name: "idle", beforeModel: () => undefined, afterModel: () => ({}) })];
          return createAgent({ model, tools, middleware });
        },
      ],
    ];

  for (const [name, , make] of makers.filter(([, first]) => since(first, version))) {
    it(`records ${name}, with a graph that its tool invokes, and finds no fault in it`, async () => {
      const seen = await compare(async (called) => {
        const inner = chain(lg, ["search"], called).compile();
        const research = lg.require("@langchain/core/tools").tool(async () => (await inner.invoke({})).log.join(), {
          name: "research",
          description: "Looks things up",
          schema: lg.require("zod").z.object({}),
        });
        return make(fakeModel(), [research]).invoke({ messages: [{ role: "user", content: "hi" }] });
      });
      const [agent, tool] = seen.recording.runs;
      expect(seen.state(agent).messages).toMatchObject([
        { $type: "HumanMessage", content: "hi" },
        { $type: "AIMessage", tool_calls: [{ name: "research" }] },
        { $type: "ToolMessage", content: "search", tool_call_id: "c1" },
        { $type: "AIMessage", content: "done" },
      ]);
      expect(tool.parent?.task?.node).toBe("tools");
      expect(agent.graph.nodes.find((node) => node.name === "tools")?.source?.file).toBe(__filename);
      expect(seen.mutations()).toEqual([]);
      expect(agent.steps.flatMap(({ tasks }) => tasks.flatMap((task) => task.dropped ?? []))).toEqual([]);
    });
  }

  it("never records a model client's fields", async () => {
    const seen = await compare(
      async () =>
        (
          await chain(lg)
            .addNode("a", () => ({}))
            .addEdge(lg.START, "a")
            .compile()
            .invoke({ x: { model: fakeModel() } })
        ).log,
    );
    expect(seen.state().x).toMatchObject({ model: { text: "(not recorded)" } });
    expect(JSON.stringify(seen.events)).not.toContain("sk-secret");
  });
}
