const STATE = `
    const State = Annotation.Root({
      log: Annotation<unknown[]>({ reducer: (a, b) => a.concat(b), default: () => [] }),
      next: Annotation<string>,
    });`;

export const JAVASCRIPT = {
  "a node in edges, a router, its type, pauses and a stream": `${STATE}
    function route(state: typeof State.State): "«plan»" | typeof END {
      return state.log.length < 4 ? \`«plan»\` : END;
    }
    const graph = new StateGraph(State)
      .addNode("«plan»", () => ({ log: ["plan"] }))
      .addNode("act", () => ({ log: [{ plan: 1 }.plan] }))
      .addEdge(START, '«plan»')
      .addEdge(["«plan»"], "act")
      .addConditionalEdges("act", route, ["«plan»", END])
      .compile({ checkpointer: new MemorySaver(), interruptBefore: ["«plan»"] });
    const config = { configurable: { thread_id: "plan" } };
    await graph.invoke({ log: [] }, config);
    console.log((await graph.getState(config)).next.includes("«plan»"));
    for await (const chunk of await graph.stream(null, config)) console.log([chunk.«plan», "«plan»" in chunk]);
    await graph.updateState(config, { log: ["edit"] }, "«plan»");
    console.log(await graph.invoke(null, config));`,

  "a node in goto, ends and Send": `${STATE}
    const next = (): "«work»" | typeof END => "«work»";
    const graph = new StateGraph(State)
      .addNode("first", () => new Command<unknown, {}, "«work»">({ goto: next() }), { ends: ["«work»"] })
      .addNode("«work»", (state) => ({ log: ["work", state.log.length] }))
      .addEdge(START, "first")
      .addConditionalEdges(START, () => [1, 2].map((n) => new Send("«work»", { log: [n] })))
      .compile();
    console.log(await graph.invoke({}));`,

  "a node that is a shorthand property": `${STATE}
    const plan = () => ({ log: ["plan"] });
    const graph = new StateGraph(State)
      .addNode({ ¦«plan→fresh: plan», act: plan })
      .addEdge(START, "«plan»")
      .addEdge("«plan»", "act")
      .compile();
    console.log(await graph.invoke({}));`,

  "constants, an enum and a path map": `${STATE}
    enum Step { Plan = "«plan»" }
    const PLAN = "«plan»";
    const TITLE = "plan";
    const route = (state: typeof State.State) => {
      switch (state.log.length) {
        case 0: return "«plan»";
        case 1: return "again";
        default: return "stop";
      }
    };
    const graph = new StateGraph(State)
      .addNode(Step.Plan, () => ({ log: [TITLE] }))
      .addConditionalEdges(START, route, { «plan»: PLAN, again: PLAN, stop: END })
      .addConditionalEdges(PLAN, route, { [PLAN]: Step.Plan, again: "«plan»", stop: END })
      .compile();
    console.log(await graph.invoke({}));`,

  "a label by itself": `${STATE}
    const graph = new StateGraph(State)
      .addNode("plan", () => ({ log: ["go"] }))
      .addConditionalEdges(START, (): "«go»" | "stop" => "«go»", { «go»: "plan", stop: END })
      .compile();
    console.log(await graph.invoke({}));`,

  "the node of a prebuilt router": `
    import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
    import { tool } from "@langchain/core/tools";
    const add = tool(({ a }) => String(a + 1), { name: "add", schema: z.object({ a: z.number() }) });
    const call = { name: "add", args: { a: 1 }, id: "1" };
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("model", ({ messages }) => ({ messages: [new AIMessage({ content: "hi", tool_calls: messages[1] ? [] : [call] })] }))
      .addNode("«tools»", new ToolNode([add]))
      .addEdge(START, "model")
      .addEdge("«tools»", "model")
      .addConditionalEdges("model", toolsCondition, «["tools", END]→{ "tools": "fresh", "__end__": "__end__" }»)
      .compile();
    console.log((await graph.invoke({ messages: ["go"] })).messages.map((each) => each.content));`,

  "a key in shorthands, patterns, types, inputs and results": `
    const Input = Annotation.Root({ «answer»: Annotation<string> });
    const State = Annotation.Root({ «answer»: Annotation<string>, extra: Annotation<{ answer: string }> });
    type Value = typeof State.State;
    type Answer = Value["«answer»"];
    interface Reply { answer: string }
    const unused = (state: Value) => state.«answer»;
    const graph = new StateGraph({ stateSchema: State, input: Input })
      .addNode("a", ({ «answer→fresh: answer» }) => ({ «answer→fresh: answer», extra: { answer } }))
      .addNode("b", (state: { «answer»: string; extra: Reply }) => {
        const { «answer»: old = "", extra } = state;
        if (!extra) throw new Error("no answer: " + state.«answer»);
        const update: Partial<Value> = {};
        if (old) update.«answer» = old + extra.answer + state["«answer»"];
        else update.«answer» = "answer";
        return update;
      })
      .addEdge(START, "a")
      .addEdge("a", "b")
      .compile();
    const input = { «answer»: "x" };
    const result = await graph.invoke(input);
    const { «answer→fresh: answer» } = await graph.invoke({ «answer»: result.«answer» });
    console.log({ answer });`,

  "a key of a Zod schema that two graphs and a subgraph share": `
    const Shared = z.object({ «text»: z.string(), meta: z.object({ text: z.string() }).optional() });
    const inner = new StateGraph(new StateSchema({ «text»: z.string() }))
      .addNode("a", (state) => ({ «text»: state.«text» + "a" })).addEdge(START, "a").compile();
    const one = new StateGraph(Shared).addNode("inner", inner).addEdge(START, "inner").compile();
    const two = new StateGraph(Shared).addNode("b", (state) => ({ «text»: state.«text» + "b" })).addEdge(START, "b").compile();
    const own = new StateGraph(z.object({ text: z.string() }))
      .addNode("c", (state) => ({ text: state.text + "c" })).addEdge(START, "c").compile();
    console.log([(await one.invoke({ «text»: "" })).«text», (await two.invoke({ «text»: "" })).«text», (await own.invoke({ text: "" })).text]);`,

  "a key of channels and their interface": `
    interface State { «count»: number }
    interface Page { count: number }
    const graph = new StateGraph<State>({ channels: { «count»: { value: (a: number, b: number) => a + b, default: () => 0 } } })
      .addNode("a", (state: State): Partial<State> => ({ «count»: state.«count» + 1 }))
      .addEdge(START, "a")
      .compile();
    console.log((await graph.invoke({ «count»: 1 })).«count»);`,
};
