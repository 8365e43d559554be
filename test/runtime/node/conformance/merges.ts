import { expect, it } from "vitest";
import { chain, compare, sleep, thread, type Library } from "../support/debugged";

export function merges(lg: Library): void {
  it("gives updates in the order applied, with the result after each", async () => {
    const seen = await compare((called) => {
      const builder = chain(lg, [], called).addNode("w", (name) => ({ log: [name] }));
      for (const [delay, node] of ["z", "a", "B"].entries()) {
        builder.addNode(node, async () => (await sleep(delay * 2), { log: [node] })).addEdge(lg.START, node);
      }
      builder.addConditionalEdges(lg.START, () => [new lg.Send("w", "2"), new lg.Send("w", "1")], ["w"]);
      return builder.compile().invoke({ log: ["s"] });
    });
    expect(seen.merges()).toEqual([
      "0 log: [] | __start__ [s] > [s] = [s]",
      "1 log: [s] | B [B] > [s,B] | a [a] > [s,B,a] | z [z] > [s,B,a,z] | w [2] > [s,B,a,z,2] | w [1] > [s,B,a,z,2,1] = [s,B,a,z,2,1]",
    ]);
    expect(seen.stops).toEqual(["r1 step", "r1 end"]);
    expect(seen.state()).toEqual(seen.result);
  });

  it("tells the writers of equal values apart", async () => {
    const State = lg.Annotation.Root({ sum: lg.Annotation({ reducer: (a, b) => a + b }) });
    const seen = await compare(() => {
      const builder = new lg.StateGraph(State);
      for (const node of ["b", "a"]) builder.addNode(node, () => ({ sum: 1 })).addEdge(lg.START, node);
      return builder.compile().invoke({});
    });
    expect(seen.merges()).toEqual(["1 sum: empty | a 1 > 1 (first-write) | b 1 > 2 = 2"]);
  });

  it("stops at a concurrent write, with both writers", async () => {
    const seen = await compare(() => {
      const builder = chain(lg);
      for (const node of ["a", "b"]) builder.addNode(node, () => ({ x: node })).addEdge(lg.START, node);
      return builder.compile().invoke({ x: 0 });
    });
    expect(seen.merges().at(-1)).toBe("1 x: 0 | a a | b b = InvalidUpdateError");
    expect(seen.stops).toEqual(["r1 step", "r1 exception"]);
    expect(seen.recording.runs[0].status).toBe("error");
  });

  it.each([false, true])("shows a reducer that throws (in a router's preview: %s)", async (routed) => {
    const reducer = (old: number, update: number) => {
      if (update < 0) throw new RangeError("negative");
      return old + update;
    };
    const seen = await compare(() => {
      const builder = new lg.StateGraph(lg.Annotation.Root({ n: lg.Annotation({ reducer, default: () => 0 }) }));
      builder.addNode("a", () => ({ n: 1 })).addNode("b", () => ({ n: -1 }));
      builder.addEdge(lg.START, "a").addEdge(lg.START, "b");
      if (routed) builder.addConditionalEdges("b", () => lg.END);
      return builder.compile().invoke({});
    });
    expect(seen.merges()).toEqual([routed ? "1 n: 0 | b -1 = RangeError" : "1 n: 0 | a 1 > 1 | b -1 = RangeError"]);
    expect(seen.recording.runs[0].error?.source?.file).toBe(__filename);
  });

  it("stops at a node's error, but not at one that a retry mends", async () => {
    const seen = await compare((called) => {
      let attempts = 0;
      const flaky = () => (called("flaky"), attempts++ === 0 ? Promise.reject(new Error("once")) : { log: ["ok"] });
      return chain(lg)
        .addNode("flaky", flaky, { retryPolicy: { initialInterval: 1, jitter: false, logWarning: false } })
        .addNode("broken", () => Promise.reject(new TypeError("always")))
        .addEdge(lg.START, "flaky")
        .addEdge("flaky", "broken")
        .compile()
        .invoke({});
    });
    expect(seen.stops).toEqual(["r1 step", "r1 step", "r1 exception"]);
    expect(seen.recording.runs[0].steps.map(({ tasks }) => tasks[0].error?.message)).toEqual([
      undefined,
      undefined,
      "always",
    ]);
  });

  it("reports dropped keys and changes made in place, and keeps old values", async () => {
    const seen = await compare(() =>
      chain(lg)
        .addNode("a", (state) => (state.x.items.push(1), { typo: 1 }))
        .addNode("b", (state) => ((state.x = "lost"), new lg.Command({ update: { other: 2 } })))
        .addNode("c", (state) => ((state.x = "kept"), { x: state.x }))
        .addEdge(lg.START, "a")
        .addEdge("a", "b")
        .addEdge("b", "c")
        .addConditionalEdges("c", (state) => ((state.x = "lost too"), lg.END))
        .compile()
        .invoke({ x: { items: [] } }),
    );
    expect(seen.mutations()).toEqual(["1 x by task a", "2 x by task b (lost)", "3 x by task c (lost)"]);
    expect(seen.merges()).toEqual([
      "0 x: empty | __start__ {items:[]} > {items:[]} = {items:[]}",
      "3 x: {items:[1]} | c kept > kept = kept",
    ]);
    expect(seen.recording.runs[0].steps.flatMap(({ tasks }) => tasks[0].dropped ?? [])).toEqual([
      ["typo", 1],
      ["other", 2],
    ]);
  });

  it.each([false, true])("blames a reducer that changes its argument, not the node (routed: %s)", async (routed) => {
    const reducer = (old: string[], update: string[]) => (old.push(...update), old);
    const seen = await compare(() => {
      const builder = new lg.StateGraph(lg.Annotation.Root({ log: lg.Annotation({ reducer, default: () => [] }) }));
      builder.addNode("a", () => ({ log: ["a"] })).addEdge(lg.START, "a");
      if (routed) builder.addConditionalEdges("a", () => lg.END);
      return builder.compile().invoke({});
    });
    expect(seen.mutations()).toEqual(["1 log by reducer a"]);
    expect(seen.merges()).toEqual([routed ? "1 log: [] | a [a] > [a,a] = [a,a]" : "1 log: [] | a [a] > [a] = [a]"]);
  });

  it("starts a turn from the stored state, with what updateState did to it", async () => {
    const seen = await compare(async () => {
      const graph = chain(lg, ["a"]).compile({ checkpointer: new lg.MemorySaver() });
      await graph.invoke({}, thread());
      await graph.updateState(thread(), { log: ["outside"] });
      return graph.invoke({ x: 2 }, thread());
    });
    const [first, second] = seen.recording.runs;
    expect(seen.json(second.initial.get("log"))).toEqual(["a", "outside"]);
    expect(second.conversation).toEqual([first, second]);
    expect(second.steps.map(({ number }) => number)).toEqual([4, 5]);
  });

  it.each(["updates", "values", "debug"] as const)("leaves the %s stream as it is", async (streamMode) => {
    const seen = await compare(async () => {
      const chunks = [];
      for await (const chunk of await chain(lg, ["a", "b"]).compile().stream({}, { streamMode })) chunks.push(chunk);
      return chunks.map(({ timestamp, ...chunk }) => chunk);
    });
    expect(seen.state()).toEqual({ log: ["a", "b"] });
  });

  it("leaves the events of streamEvents as they are", async () => {
    const seen = await compare(async () => {
      const events = [];
      const graph = chain(lg, ["a", "b"]).compile();
      for await (const { event, name } of graph.streamEvents({}, { version: "v2" })) events.push(`${event} ${name}`);
      return events.sort();
    });
    expect(seen.result).toContain("on_chain_end b");
  });
}
