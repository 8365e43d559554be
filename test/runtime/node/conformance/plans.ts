import { expect, it } from "vitest";
import { chain, compare, thread, type Library } from "../support/debugged";
import { since, type Version } from "../support/versions";

export function plans(lg: Library, version: Version): void {
  const idle = () => ({});

  it("says why each task runs, and what a join waits for", async () => {
    const seen = await compare(() =>
      chain(lg)
        .addNode("a", () => new lg.Command({ goto: ["c", "nowhere"] }), { ends: ["c"] })
        .addNode("b", idle)
        .addNode("c", idle)
        .addNode("w", idle)
        .addNode("join", idle)
        .addEdge(lg.START, "a")
        .addEdge("a", "c")
        .addConditionalEdges("a", () => ["b", new lg.Send("w", { n: 1 })], ["b", "w"])
        .addEdge(["a", "b"], "join")
        .compile()
        .invoke({}),
    );
    expect(seen.plans()).toEqual([
      "1 a: edge __start__",
      "2 b: route a",
      "2 c: edge a, goto a",
      "2 w: send a",
      "3 join: join a b",
    ]);
    const { steps, graph } = seen.recording.runs[0];
    expect(steps[1].tasks[0].goto).toContainEqual({ node: "nowhere", by: "goto" });
    expect(steps[2].joins).toEqual([{ node: "join", seen: ["a"], waiting: ["b"] }]);
    expect(seen.json(steps[2].tasks.find(({ node }) => node === "w")?.argument)).toEqual({ n: 1 });
    expect(graph.edges).toContainEqual({ from: ["a", "b"], to: "join" });
    expect(graph.routers).toMatchObject([{ from: "a", to: ["b", "w"], source: { file: __filename } }]);
    expect(graph.nodes.slice(0, 2)).toMatchObject([
      { name: "a", ends: ["c"] },
      { source: { file: __filename, line: 6 } },
    ]);
  });

  it("reports a route to END", async () => {
    const seen = await compare(() =>
      chain(lg, ["a"])
        .addConditionalEdges("a", () => lg.END)
        .compile()
        .invoke({}),
    );
    expect(seen.recording.runs[0].steps[1].tasks[0].goto).toEqual([{ node: lg.END, by: "route" }]);
  });

  it("stops at the recursion limit", async () => {
    const seen = await compare(() => chain(lg, ["a"]).addEdge("a", "a").compile().invoke({}, { recursionLimit: 2 }));
    expect(seen.stops).toEqual(["r1 step", "r1 step", "r1 exception"]);
    expect(seen.recording.runs[0].status).toBe("recursion-limit");
  });

  it("nests subgraphs, also those that a node invokes on a thread of their own", async () => {
    const seen = await compare(() => {
      const inner = chain(lg, ["i"]).compile();
      const own = chain(lg, ["o"]).compile({ checkpointer: new lg.MemorySaver() });
      return chain(lg)
        .addNode("sub", inner)
        .addNode("caller", async () => ({ x: [await inner.invoke({}), await own.invoke({}, thread("own"))] }))
        .addEdge(lg.START, "sub")
        .addEdge("sub", "caller")
        .compile()
        .invoke({ log: ["s"] });
    });
    expect(seen.recording.runs.map(({ parent }) => parent?.task?.node)).toEqual([undefined, "sub", "caller", "caller"]);
    expect(seen.merges()[1]).toBe("1 log: [s] | sub [s,i] > [s,s,i] = [s,s,i]");
    expect(seen.recording.runs[0].graph.nodes[0].subgraph?.nodes).toMatchObject([{ name: "i" }]);
    expect(seen.stops.slice(0, 4)).toEqual(["r1 step", "r2 step", "r2 end", "r1 step"]);
  });

  it("calls a key dropped at a subgraph's edge only if neither graph declares it", async () => {
    const Inner = lg.Annotation.Root({ own: lg.Annotation });
    const inner = new lg.StateGraph(Inner)
      .addNode("i", () => ({ own: 1 }))
      .addEdge(lg.START, "i")
      .compile();
    const seen = await compare(() =>
      chain(lg)
        .addNode("sub", inner)
        .addConditionalEdges(lg.START, (state) => [new lg.Send("sub", { ...state, typo: 1 })])
        .compile()
        .invoke({ x: 1 }),
    );
    expect(seen.events.flatMap((event) => event.dropped ?? [])).toEqual([["typo", 1]]);
  });

  it("records graphs whose state is one value", async () => {
    const plain = await compare(() =>
      new lg.Graph()
        .addNode("a", (n) => n + 1)
        .addEdge(lg.START, "a")
        .addEdge("a", lg.END)
        .compile()
        .invoke(1),
    );
    expect(plain.state().__end__).toBe(2);
    const chat = await compare(() =>
      new lg.MessageGraph()
        .addNode("a", () => [["ai", "hello"]])
        .addEdge(lg.START, "a")
        .compile()
        .invoke([["human", "hi"]]),
    );
    expect(chat.state().__root__).toMatchObject([{ content: "hi" }, { content: "hello" }]);
    expect(chat.mutations()).toEqual([]);
  });

  it("follows a Command to the parent graph", async () => {
    const leave = () => new lg.Command({ graph: lg.Command.PARENT, goto: "b", update: { log: ["up"] } });
    const seen = await compare(() =>
      chain(lg)
        .addNode("sub", chain(lg).addNode("leave", leave).addEdge(lg.START, "leave").compile(), { ends: ["b"] })
        .addNode("b", idle)
        .addEdge(lg.START, "sub")
        .compile()
        .invoke({}),
    );
    expect(seen.plans()).toEqual(["1 sub: edge __start__", "2 b: goto sub"]);
    expect(seen.merges()).toEqual(["1 log: [] | sub [up] > [up] = [up]"]);
    expect(seen.recording.runs[1]).toMatchObject({ status: "done" });
    expect(seen.recording.runs[1].steps[1].tasks[0].goto).toEqual([{ node: "b", by: "goto", parent: true }]);
    expect(seen.stops.filter((stop) => stop.endsWith("exception"))).toEqual([]);
  });

  it("records the tasks that an entrypoint calls", async () => {
    const seen = await compare(() => {
      const double = lg.task("double", (n: number) => n * 2);
      return lg.entrypoint("main", async (n: number) => (await double(await double(n))) + 1).invoke(1);
    });
    expect(seen.plans()).toEqual(["0 double: call main", "0 double: call main", "0 main: input"]);
    expect(seen.recording.runs[0].steps[0].tasks.every((task) => task.milliseconds !== undefined)).toBe(true);
    expect(seen.state().__end__).toBe(5);
    expect(seen.recording.runs[0].graph.nodes).toMatchObject([{ name: "main", source: { file: __filename } }]);
  });

  it("keeps 100 runs at once apart", async () => {
    const graph = chain(lg)
      .addNode("sub", chain(lg, ["a"]).compile())
      .addEdge(lg.START, "sub")
      .compile();
    const seen = await compare(() => Promise.all(Array.from({ length: 100 }, (_, x) => graph.invoke({ x }))));
    const children = seen.recording.runs.filter(({ parent }) => parent);
    expect(new Set(children.map((run) => seen.state(run).x)).size).toBe(100);
    for (const run of children) expect(seen.state(run.parent!.run)).toEqual(seen.state(run));
  });

  if (!since("0.4", version)) return;

  it("keeps a deferred node's causes until it runs", async () => {
    const seen = await compare(() =>
      chain(lg, ["a", "b", "c"])
        .addNode("last", idle, { defer: true })
        .addEdge("a", "last")
        .addEdge("b", "last")
        .compile()
        .invoke({}),
    );
    expect(seen.plans().at(-1)).toBe("4 last: edge a, edge b");
  });

  it("records writes that come from the cache", async () => {
    const { InMemoryCache } = lg.require("@langchain/langgraph-checkpoint");
    const seen = await compare(async (called) => {
      const graph = chain(lg)
        .addNode("a", () => (called("a"), { log: ["a"] }), { cachePolicy: {} })
        .addEdge(lg.START, "a")
        .compile({ cache: new InMemoryCache() });
      return [await graph.invoke({}), await graph.invoke({})];
    });
    expect(seen.merges(1)).toEqual(["1 log: [] | a [a] > [a] = [a]"]);
  });

  if (!since("newest", version)) return;

  it("records an error handler as a task of the failed step", async () => {
    const seen = await compare(() =>
      chain(lg)
        .addNode("a", () => Promise.reject(new Error("no")), { errorHandler: () => ({ log: ["handled"] }) })
        .addEdge(lg.START, "a")
        .compile()
        .invoke({}),
    );
    expect(seen.plans()).toEqual(["1 __error_handler__a: error a", "1 a: edge __start__"]);
    expect(seen.merges()).toEqual(["1 log: [] | __error_handler__a [handled] > [handled] = [handled]"]);
    expect(seen.stops).toEqual(["r1 step", "r1 end"]);
  });
}
