// How a compiled graph is invoked, and with which checkpointer.
import { testPairs } from "../../support/pairs";

// prettier-ignore
testPairs("javascript", [
  ["a chat loop that keeps its own history", `const app = only(write).compile({ checkpointer: new MemorySaver() }), history = [];
    const config = { configurable: { thread_id: crypto.randomUUID() } };
    for await (const line of lines) { history.push(line); await app.invoke({ log: ⟦[line]→history⟧ }, config); }`, "duplicate-append"],
  ["a result that starts another thread", `const app = only(write).compile({ checkpointer: new MemorySaver() }), on = (thread_id) => ({ configurable: { thread_id } });
    await app.invoke(await app.invoke({}, on("1")), on(⟦"2"→"1"⟧));`, "duplicate-append"],
  ["a checkpointer that the caller asks for", `const b = only(() => ({ text: interrupt("?") }));
    export const make = (keeps) => b.compile(keeps ? { checkpointer: new MemorySaver() } : {});
    --- app.ts
    import { make } from "./main";
    await make(⟦true→false⟧).invoke({}, { configurable: { thread_id: "1" } });`, "missing-checkpointer"],
]);

// prettier-ignore
testPairs("python", [
  ["a chat loop", `
    app = only(write).compile(checkpointer=InMemorySaver())
    history = []
    while line := input():
        history = app.invoke({"log": ⟦→history + ⟧[line]}, {"configurable": {"thread_id": "1"}})["log"]`, "duplicate-append"],
  ["a thread for each round", `
    app = only(write).compile(checkpointer=InMemorySaver())
    state = {}
    while line := input():
        state = app.invoke(state, {"configurable": {"thread_id": ⟦line→"1"⟧}})`, "duplicate-append"],
  ["a conversation that a checkpointer is to keep", `
    class Chat(TypedDict):
        history: ⟦Annotated[list, operator.add]→list⟧
    app = StateGraph(Chat).add_node("a", lambda s: {"history": ["Hello"]}).add_edge(START, "a").compile(checkpointer=InMemorySaver())
    app.invoke({"history": ["Hi"]}, {"configurable": {"thread_id": "1"}})`, "overwritten-list"],
  ["a default that an instance brings", `
    @dataclass
    class Game:
        score: Annotated[int, operator.add] = 10
    StateGraph(Game).add_node("a", lambda s: {}).add_edge(START, "a").compile().invoke(⟦Game()→{}⟧)`, "ignored-default"],
]);
