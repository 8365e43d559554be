import { expect, it } from "vitest";
import { chain, sleep, step, thread, type Library, type OnStop, withGrowingLimit } from "../support/debugged";
import { since, type Version } from "../support/versions";

/** Acts the first time that `nodes` are next. */
export function once(nodes: string, act: OnStop): OnStop {
  let done = false;
  return (stop, seen) => !done && seen.next === nodes && (done = true) && act(stop, seen);
}

export function control(lg: Library, version: Version): void {
  const set =
    (channel: string, value: unknown): OnStop =>
    async (_, seen) =>
      expect(await seen.request({ type: "set", channel, value })).toBeUndefined();
  const rewind =
    (step: number): OnStop =>
    async (_, seen) =>
      expect(await seen.request({ type: "rewind", step })).toBeUndefined();

  it("uses a value that was set, without the reducer, and stores it", async () => {
    const calls: string[] = [];
    const graph = chain(lg, ["a", "b"], (what) => calls.push(what)).compile({ checkpointer: new lg.MemorySaver() });
    const edits = [set("x", 7), set("log", ["edited"])];
    const seen = await step(
      () => graph.invoke({}, thread()),
      (stop, seen) => seen.next === "b" && edits.shift()?.(stop, seen),
    );
    expect(seen.result).toEqual({ log: ["edited", "b7"], x: 7 });
    expect(seen.state()).toEqual(seen.result);
    expect((await graph.getState(thread())).values).toEqual(seen.result);
    expect(calls).toEqual(["a", "reducer", "b", "reducer"]);
    expect(seen.plans()).toEqual(["1 a: edge __start__", "2 b: edge a"]);
  });

  it("returns a value that was set after the last merge", async () => {
    const seen = await step(() => chain(lg, ["a"]).compile().invoke({}), once("", set("log", ["late"])));
    expect(seen.result).toEqual({ log: ["late"] });
    expect(seen.stops).toEqual(["r1 step", "r1 end", "r1 end"]);
  });

  it("refuses what it cannot do, and stays stopped", async () => {
    const seen = await step(
      () => chain(lg, ["a"]).compile().invoke({}),
      once("a", async (_, seen) => {
        expect(await seen.request({ type: "set", channel: "nope", value: 1 })).toContain('no channel "nope"');
        expect(await seen.request({ type: "rewind", step: 9 })).toContain("no stop after superstep 9");
        expect(await seen.request({ type: "answer", value: 1 })).toContain("not waiting");
        expect(await seen.request({ type: "rewind", step: 0 }, 5)).toContain("not stopped");
      }),
    );
    expect(seen.result).toEqual({ log: ["a"] });
  });

  it.each([false, true])("runs again across Sends and a join (checkpointer: %s)", async (saved) => {
    let round = 0;
    const graph = chain(lg, ["a", "b"])
      .addNode("w", (name) => ({ log: [`${name}${round}`] }))
      .addNode("join", () => ({ log: ["join"], x: round++ }))
      .addConditionalEdges("a", () => [new lg.Send("w", "p"), new lg.Send("w", "q")], ["w"])
      .addEdge(["a", "b"], "join")
      .compile({ checkpointer: saved ? new lg.MemorySaver() : undefined });
    const seen = await step(() => graph.invoke({}, thread()), once("", rewind(1)));
    expect(seen.result).toEqual({ log: ["a", "b", "p1", "q1", "join"], x: 1 });
    expect(seen.recording.runs[1].forkOf?.step).toBe(1);
    expect(seen.state()).toEqual(seen.result);
    expect(seen.plans(1)).toEqual(seen.plans(0).slice(1));
    if (saved) expect((await graph.getState(thread())).values).toEqual(seen.result);
  });

  it("goes back from a failure, undoing changes made in place, and then takes an edit", async () => {
    const check = ({ x }) => (x.tries.push("try"), x.ok ? { log: x.tries } : Promise.reject(new Error("not ok")));
    const graph = chain(lg, ["a"]).addNode("check", check).addEdge("a", "check").compile();
    const actions: OnStop[] = [
      rewind(1),
      (stop, seen) => {
        expect(seen.state().x).toEqual({ tries: [] });
        return set("x", { ok: true, tries: ["mended"] })(stop, seen);
      },
    ];
    const seen = await step(
      () => graph.invoke({ x: { tries: [] } }),
      (stop, seen) => (stop.reason === "exception" || stop.run === 2) && actions.shift()?.(stop, seen),
    );
    expect(seen.result.log.slice(1)).toEqual(["mended", "try"]);
  });

  it("runs a subgraph again from one of its own stops", async () => {
    const calls: string[] = [];
    const inner = chain(lg, ["i", "j"], (what) => what !== "reducer" && calls.push(what)).compile();
    const graph = chain(lg)
      .addNode("sub", inner)
      .addEdge(lg.START, "sub")
      .compile({ checkpointer: new lg.MemorySaver() });
    const seen = await step(() => graph.invoke({}, thread()), once("j", rewind(0)));
    expect(seen.result).toEqual({ log: ["i", "j"] });
    expect(calls).toEqual(["i", "i", "j"]);
  });

  it("runs a parent again from two subgraphs down, and runs no more of the node that it leaves", async () => {
    const calls: string[] = [];
    const called = (what: string) => what !== "reducer" && calls.push(what);
    const inner = chain(lg, ["i", "j"], called).compile();
    const middle = chain(lg).addNode("inner", inner).addEdge(lg.START, "inner").compile();
    const graph = chain(lg, ["a"], called)
      .addNode("caller", (_, config) => middle.invoke({}, config).finally(() => called("returned")))
      .addNode("sibling", () => ({ x: called("sibling") }))
      .addEdge("a", "caller")
      .addEdge("a", "sibling")
      .compile({ checkpointer: new lg.MemorySaver() });
    const seen = await step(
      () => graph.invoke({}, thread()),
      once("j", async (_, seen) => expect(await seen.request({ type: "rewind", step: 0 }, 1)).toBeUndefined()),
    );
    expect(calls).toEqual(["a", "sibling", "i", "a", "sibling", "i", "j", "returned"]);
    expect(seen.result).toEqual({ log: ["a", "i", "j"], x: 5 });
    expect((await graph.getState(thread())).values).toEqual(seen.result);
    expect(
      seen.recording.runs
        .slice(1)
        .map(({ status }) => status)
        .join(),
    ).toBe("aborted,aborted,done,done,done");
    expect(seen.recording.problems).toEqual([]);
  });

  it("runs a workflow again from a graph that its task invokes", async () => {
    const inner = chain(lg, ["i"]).compile();
    const call = lg.task("call", () => inner.invoke({}));
    const seen = await step(
      () => lg.entrypoint("workflow", () => call()).invoke({}),
      once("i", async (_, seen) => expect(await seen.request({ type: "rewind", step: -1 }, 1)).toBeUndefined()),
    );
    expect(seen.result).toEqual({ log: ["i"] });
    expect(seen.recording.runs.map(({ status }) => status).join()).toBe("rewound,aborted,done,done");
  });

  it("does not take a parent back while a node beside its stopped subgraph is still running", async () => {
    let finish!: (update: object) => void;
    const graph = chain(lg)
      .addNode("sub", chain(lg, ["i"]).compile())
      .addNode("slow", () => new Promise((resolve) => (finish = resolve)))
      .addEdge(lg.START, "sub")
      .addEdge(lg.START, "slow")
      .compile();
    const seen = await step(
      () => graph.invoke({}),
      once("i", async (_, seen) => {
        const refusal = await seen.request({ type: "rewind", step: 0 }, 1);
        finish({});
        expect(refusal).toContain('"slow" is still running');
      }),
    );
    expect(seen.result).toEqual({ log: ["i"] });
  });

  it.runIf(version === "newest")("keeps fewer stops of a run that replaces a large text in every step", async () => {
    const text = "x".repeat(4 << 20);
    const graph = chain(lg)
      .addNode("a", () => ({ log: ["a"], x: text }))
      .addEdge(lg.START, "a")
      .addConditionalEdges("a", ({ log }) => (log.length < 22 ? "a" : lg.END))
      .compile();
    await step(
      () => graph.invoke({}),
      once("", async (_, seen) => expect(await seen.request({ type: "rewind", step: 0 })).toContain("its last 20.")),
    );
  });

  it("names a value that going back could not restore", async () => {
    class Counter {
      #count = 0;
      add = () => ++this.#count;
    }
    const graph = chain(lg, ["a", "b"]).compile();
    let hasGoneBack = false;
    const seen = await step(
      () => graph.invoke({ x: new Counter() }),
      async (_, debugged) => {
        if (debugged.next !== "b" || hasGoneBack) return;
        hasGoneBack = true;
        await debugged.request({ type: "rewind", step: 0 });
      },
    );
    expect(seen.all("reply")).toMatchObject([{ notRestored: ["x (Counter)"] }]);
  });

  it("refuses to fork a thread on a saver that it does not know", async () => {
    class RedisSaver extends lg.MemorySaver {
      put(...parts) {
        return super.put(...parts);
      }
    }
    const graph = chain(lg, ["a"]).compile({ checkpointer: new RedisSaver() });
    const seen = await step(
      () => graph.invoke({}, thread()),
      once("", async (_, seen) => expect(await seen.request({ type: "rewind", step: 0 })).toContain("RedisSaver")),
    );
    expect(seen.recording.runs).toHaveLength(1);
  });

  type Limited = (node: unknown, limit: number) => { invoke(input: object): Promise<unknown> };
  const timeouts: [string, Version, Limited, RegExp][] = [
    ["step", "0.2", (node, limit) => Object.assign(single(node), { stepTimeout: limit }), /abort/i],
    ["node run", "newest", (node, limit) => single(node, { timeout: { runTimeout: limit } }), /NodeTimeoutError.*50/],
    ["node idle", "newest", (node, limit) => single(node, { timeout: { idleTimeout: limit } }), /NodeTimeoutError.*50/],
  ];
  const single = (node: unknown, options?: object) =>
    chain(lg).addNode("n", node, options).addEdge(lg.START, "n").compile();
  for (const [kind, , limited, error] of timeouts.filter(([, first]) => since(first, version))) {
    it(`does not count a stop towards the ${kind} timeout, which otherwise fires`, async () => {
      const inner = chain(lg, ["i"]).compile();
      await withGrowingLimit(async (limit) => {
        const held = await step(
          () => limited(inner, limit).invoke({}),
          once("i", () => sleep(limit * 1.5)),
        );
        expect(held.result).toEqual({ log: ["i"] });
      });
      const slow = await step(() => limited(() => new Promise(() => {}), 50).invoke({}));
      expect(slow.result).toMatch(error);
    });
  }

  it("says so when the application aborts a stopped run", async () => {
    const controller = new AbortController();
    const graph = chain(lg, ["a", "b"]).compile();
    const seen = await step(
      () => graph.invoke({}, { signal: controller.signal }),
      once("b", () => controller.abort()),
    );
    await expect.poll(() => seen.recording.runs[0].status).toBe("aborted");
    expect(seen.recording.problems).toEqual([expect.stringContaining("The application aborted this run")]);
  });

  it("lets a stopped run go on when the connection is lost", async () => {
    const seen = await step(
      () => chain(lg, ["a", "b"]).compile().invoke({}),
      (_, { connection }) => Object.assign(connection, { mode: "closed", onCommand: undefined }).onClose?.(),
    );
    expect(seen.result).toEqual({ log: ["a", "b"] });
    expect(seen.stops).toEqual(["r1 step"]);
  });
}
