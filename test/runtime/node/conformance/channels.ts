import { createRequire } from "node:module";
import path from "node:path";
import { expect, it } from "vitest";
import { compare, type Library } from "../support/debugged";
import { since, type Version } from "../support/versions";

const append = (old: string[], update: string[]) => old.concat(update);
const none = () => [];

export function channels(lg: Library, version: Version): void {
  const zod = (entry = "zod") => lg.require(entry).z;
  const reduced = { reducer: { fn: append }, default: none };
  const styles: [string, Version, () => unknown][] = [
    ["Annotation", "0.2", () => lg.Annotation.Root({ log: lg.Annotation({ reducer: append, default: none }) })],
    ["channels", "0.2", () => ({ channels: { log: { value: append, default: none } } })],
    [
      ".langgraph.reducer",
      "0.2",
      () => {
        lg.require("@langchain/langgraph/zod");
        const z = zod("zod/v3");
        return z.object({ log: z.array(z.string()).default(none).langgraph.reducer(append) });
      },
    ],
    [
      "withLangGraph",
      "0.4",
      () => {
        const z = zod("zod/v3");
        return z.object({ log: lg.require("@langchain/langgraph/zod").withLangGraph(z.array(z.string()), reduced) });
      },
    ],
    [
      "a zod registry",
      "1.0",
      () => {
        const z = zod("zod/v4");
        return z.object({
          log: z.array(z.string()).register(lg.require("@langchain/langgraph/zod").registry, reduced),
        });
      },
    ],
    [
      "StateSchema",
      "newest",
      () =>
        new lg.StateSchema({
          log: new lg.ReducedValue(zod().array(zod().string()).default(none), { reducer: append }),
        }),
    ],
  ];

  /** Each of `updates` is written to `log` by a node of its own, all in one step, and an idle step follows. */
  const fanOut = (schema: () => unknown, ...updates: unknown[]) =>
    compare(() => {
      const builder = new lg.StateGraph(schema()).addNode("idle", () => ({}));
      updates.forEach((log, index) => {
        const node = "abc"[index];
        builder
          .addNode(node, () => ({ log }))
          .addEdge(lg.START, node)
          .addEdge(node, "idle");
      });
      return builder.compile().invoke({});
    });
  const ofStep = (lines: string[]) => lines.filter((line) => !line.startsWith("0 "));

  for (const [style, first, schema] of styles.filter(([, first]) => since(first, version))) {
    it(`records state declared with ${style} (since ${first})`, async () => {
      const seen = await fanOut(schema, ["a"], ["b"]);
      expect(ofStep(seen.merges())).toEqual(["1 log: [] | a [a] > [a] | b [b] > [a,b] = [a,b]"]);
      expect(seen.recording.runs[0].graph.channels).toMatchObject([
        { name: "log", merge: "each", reducer: { name: "append", source: { file: __filename, line: 7 } } },
      ]);
    });
  }

  /** Old versions do not export their channels. */
  const channelClass = (file: string, name: string) => {
    const index = lg.require.resolve("@langchain/langgraph/package.json");
    return createRequire(index)(path.join(index, "../dist/channels", `${file}.cjs`))[name];
  };
  // Some versions clear an AnyValue in the very step that wrote it.
  const anyValue = ["0.4", "1.0"].includes(version)
    ? ["1 log: empty | a a > a | b b > b = empty"]
    : ["1 log: empty | a a > a | b b > b = b", "2 log: b = empty"];
  const kinds: [string, string, unknown, unknown[], string[]][] = [
    ["topic", "Topic", undefined, ["a", ["b"]], ["1 log: empty | a a | b [b] = [a,b]", "2 log: [a,b] = empty"]],
    ["topic", "Topic", { accumulate: true }, ["a", "b"], ["1 log: empty | a a | b b = [a,b]"]],
    ["ephemeral_value", "EphemeralValue", true, ["a"], ["1 log: empty | a a > a = a", "2 log: a = empty"]],
    ["any_value", "AnyValue", undefined, ["a", "b"], anyValue],
  ];
  it.each(kinds)("records a %s channel (%s, %o)", async (file, name, options, updates, expected) => {
    const seen = await fanOut(
      () => lg.Annotation.Root({ log: () => new (channelClass(file, name))(options) }),
      ...updates,
    );
    expect(seen.merges()).toEqual(expected);
  });

  it("records messages that are added, edited and removed", async () => {
    const { AIMessage, HumanMessage, RemoveMessage } = lg.require("@langchain/core/messages");
    const seen = await compare(() =>
      new lg.StateGraph(lg.MessagesAnnotation)
        .addNode("add", () => ({ messages: [new AIMessage("no id"), new AIMessage({ id: "2", content: "draft" })] }))
        .addNode("edit", () => ({
          messages: [new AIMessage({ id: "2", content: "final" }), new RemoveMessage({ id: "1" })],
        }))
        .addEdge(lg.START, "add")
        .addConditionalEdges("add", () => "edit")
        .compile()
        .invoke({ messages: [new HumanMessage({ id: "1", content: "hi" })] }),
    );
    expect(seen.state().messages).toMatchObject([
      { $type: "AIMessage", content: "no id", id: expect.any(String) },
      { $type: "AIMessage", content: "final", id: "2" },
    ]);
    const roles = seen.events.flatMap((event) =>
      event.type === "values" ? event.nodes.flatMap((node) => node.role ?? []) : [],
    );
    expect(new Set(roles)).toEqual(new Set(["human", "ai", "remove"]));
    expect(seen.mutations()).toEqual([]);
  });

  it("marks input, output and private channels", async () => {
    const root = (...keys: string[]) => lg.Annotation.Root(Object.fromEntries(keys.map((key) => [key, lg.Annotation])));
    const seen = await compare(() =>
      new lg.StateGraph({ stateSchema: root("q", "a"), input: root("q"), output: root("a") })
        .addNode("n", () => ({ a: 1, secret: 2 }), { input: root("secret") })
        .addEdge(lg.START, "n")
        .compile()
        .invoke({ q: 0 }),
    );
    expect(seen.recording.runs[0].graph.channels).toMatchObject([
      { name: "q", input: true, output: false, private: false },
      { name: "a", input: false, output: true, private: false },
      { name: "secret", input: false, output: false, private: true },
    ]);
    expect(seen.state()).toEqual({ q: 0, a: 1, secret: 2 });
  });

  if (!since("newest", version)) return;

  it("says which updates an Overwrite kept from the reducer", async () => {
    const seen = await fanOut(styles[0][2], ["a"], { __overwrite__: ["b"] }, ["c"]);
    expect(seen.merges()).toEqual([
      "1 log: [] | a [a] > [a] | b {__overwrite__:[b]} > [b] (overwrite) | c [c] > [b] (after-overwrite) = [b]",
    ]);
  });

  it("records delta and untracked values", async () => {
    const strings = zod().array(zod().string()).default(none);
    const reducer = (old: string[], updates: string[][]) => old.concat(...updates);
    const delta = await fanOut(
      () => new lg.StateSchema({ log: new lg.DeltaValue(strings, { reducer }) }),
      ["a"],
      ["b"],
    );
    expect(ofStep(delta.merges())).toEqual(["1 log: [] | a [a] | b [b] = [a,b]"]);
    const untracked = await fanOut(() => new lg.StateSchema({ log: new lg.UntrackedValue() }), 1);
    expect(untracked.merges()).toEqual(["1 log: empty | a 1 > 1 = 1"]);
  });

  it.each(["MessagesValue", "MessagesDeltaValue"] as const)("records %s", async (kind) => {
    const seen = await fanOut(() => new lg.StateSchema({ log: lg[kind] }), [{ role: "ai", content: "a" }]);
    expect(seen.state().log).toMatchObject([{ $type: "AIMessage", content: "a" }]);
    expect(seen.mutations()).toEqual([]);
  });
}
