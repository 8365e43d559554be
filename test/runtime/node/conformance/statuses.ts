import { expect, it, vi } from "vitest";
import { chain, compare, Debugged, sleep, step, thread, type Library } from "../support/debugged";
import { since, type Version } from "../support/versions";

const never = () => new Promise<never>(() => {});
const fail = (): never => {
  throw new Error("broken");
};

/** The last event of each task after the input, by node. */
function outcomes(debugged: Debugged, run = 1) {
  const planned = debugged.all("plan").flatMap((plan) => (plan.run === run ? plan.tasks : []));
  const ended = debugged.all("task").filter((event) => event.run === run);
  return Object.fromEntries(ended.map((event) => [planned.find(({ id }) => id === event.task)!.node, event]));
}

const ends = (debugged: Debugged) => debugged.all("end").map(({ run, status }) => `r${run} ${status}`);

export function statuses(lg: Library, version: Version): void {
  it("tells a task that failed from those that LangGraph cancelled, and from their subgraphs", async () => {
    let started!: () => void;
    const inner = chain(lg)
      .addNode("wait", () => (started(), sleep(0).then(() => ({}))))
      .addEdge(lg.START, "wait");
    const graph = chain(lg, ["quick"])
      .addNode("sub", inner.compile())
      .addNode("slow", never)
      .addNode("bad", () => new Promise<void>((resolve) => (started = resolve)).then(fail));
    for (const node of ["sub", "slow", "bad"]) graph.addEdge(lg.START, node);
    const debugged = await step(() => graph.compile().invoke({}));
    await vi.waitUntil(() => ends(debugged).length === 2, 30_000);
    const { quick, sub, slow, bad } = outcomes(debugged);
    expect(bad).toMatchObject({ error: { message: "broken" } });
    expect(quick).not.toHaveProperty("cancelled");
    for (const task of [sub, slow]) {
      expect(task.cancelled).toBe(true);
      expect(task.error).toBeUndefined();
    }
    expect(ends(debugged).sort()).toEqual(["r1 error", "r2 cancelled"]);
    expect(debugged.stops.filter((stop) => stop.endsWith("exception"))).toEqual(["r1 exception"]);
  });

  it("cancels the running tasks when the caller aborts, but blames a node for an abort of its own", async () => {
    const controller = new AbortController();
    const single = (node: () => unknown) =>
      chain(lg)
        .addNode("a", node as never)
        .addEdge(lg.START, "a")
        .compile();
    const aborted = await new Debugged().run(() =>
      single(() => (controller.abort(), never()))
        .invoke({}, { signal: controller.signal })
        .finally(() => sleep(0)),
    );
    expect([outcomes(aborted).a.cancelled, ends(aborted)]).toEqual([true, ["r1 aborted"]]);
    const own = await compare(() => single(() => AbortSignal.abort().throwIfAborted()).invoke({}));
    expect([outcomes(own).a.error?.name, ends(own)]).toEqual(["AbortError", ["r1 error"]]);
  });

  // Older versions leave this error as an unhandled rejection.
  it.runIf(since("newest", version))("ends with the error of a checkpoint that could not be saved", async () => {
    const unsaved = await compare(() =>
      chain(lg, ["a"]).compile({ checkpointer: new lg.MemorySaver() }).invoke({}, { configurable: {} }),
    );
    expect(unsaved.all("end")).toMatchObject([
      { status: "error", error: { message: expect.stringContaining("thread_id") } },
    ]);
  });

  it("ends with the error of a call that throws before its loop", async () => {
    const unstarted = await compare(() =>
      chain(lg, ["a"])
        .compile({ checkpointer: {} as never })
        .invoke({}, thread()),
    );
    expect(unstarted.all("end")).toMatchObject([{ status: "error", error: { name: "TypeError" } }]);
    expect(unstarted.all("run")).toMatchObject([{ thread: "1", state: [] }]);
  });

  it("records a call once, also when it fails before its first chunk", async () => {
    const graph = chain(lg).addNode("a", fail).addEdge(lg.START, "a").compile();
    const debugged = await compare(async () => {
      for (const options of [{}, { timeout: 60_000 }, { signal: new AbortController().signal }]) {
        await graph.stream({}, options).catch(() => {});
        await graph
          .withConfig({ signal: new AbortController().signal })
          .stream({}, options)
          .catch(() => {});
      }
    });
    expect(debugged.all("run")).toHaveLength(6);
  });

  it("records what a router returned, and blames the router for its own fault", async () => {
    const routed = async (from: string, router: () => unknown) => {
      const graph = chain(lg, ["a", "b"]).addConditionalEdges(from, router as never, { yes: "b", no: lg.END });
      const debugged = await compare(() => graph.compile().invoke({}));
      const { routes, failedIn, error } = outcomes(debugged)[from];
      return [routes?.map((route) => debugged.json(route)), failedIn, error !== undefined];
    };
    expect(await routed("a", () => "no")).toEqual([["no"], undefined, false]);
    expect(await routed("a", () => ({ next: "yes" }))).toEqual([[{ next: "yes" }], "router", true]);
    expect(await routed("a", fail)).toEqual([undefined, "router", true]);
    expect(await routed(lg.START, () => "maybe")).toEqual([["maybe"], "router", true]);
    const failing = chain(lg)
      .addNode("a", fail)
      .addEdge(lg.START, "a")
      .addConditionalEdges("a", () => lg.END);
    expect(outcomes(await compare(() => failing.compile().invoke({}))).a).not.toHaveProperty("failedIn");
  });

  it("records the update with which a node leaves for the parent graph", async () => {
    const leave = () => new lg.Command({ graph: lg.Command.PARENT, goto: "after", update: { x: 5 } });
    const inner = chain(lg).addNode("leave", leave).addEdge(lg.START, "leave").compile();
    const graph = chain(lg)
      .addNode("sub", inner, { ends: ["after"] })
      .addNode("after", () => ({}))
      .addEdge(lg.START, "sub");
    const debugged = await compare(() => graph.compile().invoke({}));
    expect(outcomes(debugged, 2).leave.parentUpdate).toEqual([["x", 5]]);
    expect(outcomes(debugged).sub).not.toHaveProperty("parentUpdate");
  });

  it("records an assignment to a key that the node returns with another value", async () => {
    const graph = chain(lg)
      .addNode("other", (state) => ((state.x = 1), { x: 2 }))
      .addNode("same", (state) => ((state.x = 3), { x: state.x }))
      .addEdge(lg.START, "other")
      .addEdge("other", "same");
    const { other, same } = outcomes(await compare(() => graph.compile().invoke({})));
    expect([other.assigned, same.assigned]).toEqual([[["x", 1]], undefined]);
  });

  it("marks a resumed run and its subgraph, with the value", async () => {
    const inner = chain(lg)
      .addNode("ask", () => ({ x: lg.interrupt("ok?") }))
      .addEdge(lg.START, "ask")
      .compile();
    const debugged = await compare(async () => {
      const builder = chain(lg).addNode("sub", inner).addEdge(lg.START, "sub");
      const graph = builder.compile({ checkpointer: new lg.MemorySaver() });
      for (const input of [{}, null, new lg.Command({ resume: "yes" }), {}])
        await graph.invoke(input as never, thread());
    });
    const resumes = debugged.all("run").map(({ resume }) => resume);
    expect(resumes).toEqual([undefined, undefined, {}, {}, { value: "yes" }, {}, undefined, undefined]);
  });
}
