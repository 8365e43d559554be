import { expect, it } from "vitest";
import { drive } from "../../../../src/runtime/node/probe";
import { chain, compare, step, thread, type Library } from "../support/debugged";
import { once } from "./control";

export function interrupts(lg: Library): void {
  const saved = () => ({ checkpointer: new lg.MemorySaver() });
  const asking = (called?: (what: string) => void) =>
    chain(lg, ["a"], called)
      .addNode("ask", ({ x }) => ({ log: [`${lg.interrupt("name?")}${x ?? ""}`] }))
      .addEdge(lg.START, "ask");

  it("shows an interrupt's payload and leaves the application's resume code alone", async () => {
    const seen = await compare(async (called) => {
      const graph = asking(called).compile(saved());
      await graph.invoke({}, thread());
      return graph.invoke(new lg.Command({ resume: "Ada", update: { x: 1 } }), thread());
    });
    const [first] = seen.recording.runs;
    expect(first.status).toBe("interrupted");
    expect(first.steps[1].status).toBe("provisional");
    expect(first.steps[1].tasks.flatMap((task) => task.interrupts ?? [])).toEqual(["name?"]);
    expect(seen.events.some((event) => event.type === "stop" && event.task)).toBe(false);
    expect(seen.merges(1)[0]).toBe("0 x: empty | __start__ 1 > 1 = 1");
    expect(seen.state()).toEqual(seen.result);
  });

  it("keeps the answer of a resumed step when a value is set there", async () => {
    const graph = asking().compile(saved());
    await graph.invoke({}, thread());
    let edited = false;
    const seen = await step(
      () => graph.invoke(new lg.Command({ resume: "Ada" }), thread()),
      (_, seen) => !edited && (edited = true) && seen.request({ type: "set", channel: "x", value: "!" }),
    );
    expect(seen.result.x).toBe("!");
    expect(seen.result.log).toContain("Ada!");
    expect((await graph.getState(thread())).values).toEqual(seen.result);
  });

  it("passes interruptBefore only once when a value is set after it", async () => {
    const graph = chain(lg, ["a", "b"]).compile({ ...saved(), interruptBefore: ["b"] });
    const first = await step(() => graph.invoke({}, thread()));
    expect(first.stops).toEqual(["r1 step", "r1 interrupt"]);
    const second = await step(
      () => graph.invoke(null, thread()),
      once("b", (_, seen) => seen.request({ type: "set", channel: "x", value: 1 })),
    );
    expect(second.result).toEqual({ log: ["a", "b1"], x: 1 });
  });

  it("takes answers for a graph that the debugger invoked: twice in a subgraph, and in parallel", async () => {
    const twice = () => ({ log: [lg.interrupt("one"), lg.interrupt("two")] });
    const graph = chain(lg)
      .addNode("sub", chain(lg).addNode("twice", twice).addEdge(lg.START, "twice").compile())
      .addNode("p", () => ({ log: [lg.interrupt("p")] }))
      .addNode("q", () => ({ log: [lg.interrupt("q")] }))
      .addEdge(lg.START, "sub")
      .addEdge("sub", "p")
      .addEdge("sub", "q")
      .compile(saved());
    drive(graph);
    const seen = await step(
      () => graph.invoke({}, thread()),
      ({ task }, seen) => {
        const asked = seen.events.findLast((event) => event.type === "task" && event.task === task);
        return task && seen.request({ type: "answer", value: `${asked.interrupts[0]}!` });
      },
    );
    expect(seen.result).toEqual({ log: ["one!", "two!", "p!", "q!"] });
    expect((await graph.getState(thread())).next).toEqual([]);
  });

  it("ends as interrupted when the user goes on without an answer", async () => {
    const graph = chain(lg).addNode("sub", asking().compile()).addEdge(lg.START, "sub").compile(saved());
    drive(graph);
    const seen = await step(() => graph.invoke({}, thread()));
    expect(seen.stops).toEqual(["r1 step", "r2 step", "r2 interrupt"]);
    expect(seen.recording.runs.map(({ status }) => status)).toEqual(["interrupted", "interrupted"]);
  });
}
