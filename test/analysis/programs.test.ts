// Correct programs that tempt a checker, each beside the slip that makes it faulty.
import { expect, test } from "vitest";
import type { RuleId } from "../../src/analysis/model/finding";
import { check, dedent, MAIN, withImports } from "./rules/support/check";

/** `⟦correct→faulty⟧` marks the slip, and `--- name` begins another file. */
type Case = [name: string, program: string, rule?: RuleId];

const JS_STATE = `const State = Annotation.Root({
  ...MessagesAnnotation.spec, text: Annotation<string>, mode: Annotation<string>, items: Annotation<string[]>,
  log: Annotation<string[]>({ reducer: (a, b) => a.concat(b), default: () => [] }),
});
const only = (node) => new StateGraph(State).addNode("first", () => ({ log: ["a"] })).addNode("a", node).addEdge(START, "first").addEdge("first", "a");
const g = new StateGraph(State), write = () => ({ text: "a" });`;

// prettier-ignore
const JAVASCRIPT: Case[] = [
  ["a wrapper that knows a message by its content", `const wrap = (f) => (s) => { const r = f(s); return "content" in r && r.content !== undefined ? { text: r.content } : r; };
    only(⟦wrap→⟧(() => new AIMessage("a"))).compile();`, "invalid-return"],
  ["a return in finally", `only(() => { try { return "a"; } finally { ⟦return {};→⟧ } }).compile();`, "invalid-return"],
  ["a result that a timer assigns", `only(async () => { let r = "pending"; await new Promise((done) => setTimeout(() => { r = {}; done(); })); return r; }).compile();`],
  ["a repeated node that is tried", `const b = only(write); ⟦try→⟧ { b.addNode("a", write); } ⟦catch {}→⟧ b.compile();`, "name-clash"],
  ["old items while there are none", `only((s) => ({ log: ⟦→!⟧s.log.length ? [] : [...s.log, "b"] })).compile();`, "duplicate-append"],
  ["Sends of which the first writes", `g.addNode("a", (s) => (s.first ? write() : {}))
    .addConditionalEdges(START, (s) => s.items.map((item, i) => new Send("a", { first: i ⟦===→!==⟧ 0 }))).compile();`, "missing-reducer"],
  ["a static flag that a method clears", `class Flags { static wide = true; static narrow() { Flags.wide = false; } } ⟦Flags.narrow();→⟧
    g.addNode({ a: write, b: write }).addEdge(START, "a").addEdge(Flags.wide ? START : "a", "b").compile();`, "missing-reducer"],
  ["a route for the other speaker", `g.addNode("bot", () => ({ messages: [new ⟦AI→Human⟧Message("a")] })).addEdge(START, "bot")
    .addConditionalEdges("bot", (s) => (s.messages.at(-1) instanceof HumanMessage ? "bot" : END), [END]).compile();`, "unknown-node"],
  ["a route for a value that its node never writes", `only((s) => ({ mode: s.text ? "ok" : ⟦"done"→"retry"⟧ }))
    .addConditionalEdges("a", (s) => (s.mode === "retry" ? "a" : END), [END]).compile();`, "unknown-node"],
  ["a node added after compiling", `const b = only(write); ⟦b.compile();→⟧ b.addNode("late", write); ⟦→b.compile();⟧`, "unreachable-node"],
  ["an update cut down to the state's keys", `only((s) => Object.fromEntries(Object.entries({ text: "a", debug: 1 })⟦.filter(([key]) => key in s)→⟧)).compile();`, "unknown-key"],
  ["a client in the state", `new StateGraph(Annotation.Root({ seen: Annotation<⟦Store→Set<string>⟧> })).addNode("a", (s) => { s.seen.add("a"); }).addEdge(START, "a").compile();`, "state-mutation"],
  ["functions that are given names", `const named = (name) => { const node = () => ({}); ⟦Object.defineProperty(node, "name", { value: name });→⟧ return node; };
    for (const node of [named("a"), named("b")]) g.addNode(node.name, node).addEdge(START, node.name); g.compile();`, "name-clash"],
  ["a hook that a subclass fills", `export class Base { wire(b) {} build() { const b = new StateGraph(State).addNode("a", write); this.wire(b); return b.compile(); } }
    --- app.ts
    import { Base } from "./main";
    class App extends Base { wire(b) { b.addEdge("__start__", ⟦"a"→"b"⟧); } } new App().build();`, "unknown-node"],
  ["a registry that other modules fill", `import { nodes } from "./registry";
    for (const [name, node] of Object.entries(nodes)) g.addNode(name, node); g.addEdge(START, "a").compile();
    --- registry.ts
    export const nodes = {};`],
  ["StateGraph under another name", `--- lib.ts
    export { StateGraph as Flow } from "@langchain/langgraph";
    --- app.ts
    import { Flow } from "./lib";
    new Flow({ channels: {} }).addNode("a", () => ({})).addEdge("__start__", ⟦"a"→"b"⟧).compile();`, "unknown-node"],
  ["edges in a JSON file", `import flow from "./flow.json"; g.addNode("a", write); for (const [from, to] of flow.edges) g.addEdge(from, to); g.compile();
    --- flow.json
    { "edges": [["__start__", ⟦"a"→"b"⟧]] }`, "unknown-node"],
  ["single items and a default", `new StateGraph(Annotation.Root({ all: Annotation<string[], string>({ reducer: (a, b) => [...a, b]⟦, default: () => []→⟧ }) }))
    .addNode("a", () => ({ all: "a" })).addEdge(START, "a").compile();`, "invalid-reducer"],
  ["a subclass of Command", `class Goto extends Command { constructor(to) { super({ goto: to }); } } only(() => new Goto(⟦END→"b"⟧)).compile();`, "unknown-node"],
  ["channel classes", `import { AnyValue, LastValue } from "@langchain/langgraph/channels";
    new StateGraph({ channels: { text: new ⟦Any→Last⟧Value() } }).addNode({ a: write, b: write }).addEdge(START, "a").addEdge(START, "b").compile();`, "missing-reducer"],
  ["a getter", `const plan = { get first() { return ⟦"a"→"b"⟧; } }; g.addNode("a", write).addEdge(START, plan.first).compile();`, "unknown-node"],
  ["a deep copy", `only((s) => { const copy = structuredClone(s); copy.items.push("a"); return ⟦{ items: copy.items }→copy⟧; }).compile();`, "duplicate-append"],
  ["a copy through JSON", `only((s) => { const copy = JSON.parse(JSON.stringify(s)); copy.items.push("a"); return ⟦{ items: copy.items }→copy⟧; }).compile();`, "duplicate-append"],
  ["every export of a barrel", `import * as nodes from "./nodes"; for (const [name, node] of Object.entries(nodes)) g.addNode(name, node).addEdge(START, name); g.compile();
    --- nodes/index.ts
    export * from "./a";
    --- nodes/a.ts
    export const a = () => ({ ⟦text→txt⟧: "a" });`, "unknown-key"],
  ["nodes that the configuration tells apart", `const when = (mode) => (_, config) => (config.configurable?.mode === mode ? write() : {});
    g.addNode("a", when("a")).addNode("b", when(⟦"b"→"a"⟧)).addEdge(START, "a").addEdge(START, "b").compile();`, "missing-reducer"],
  ["nodes that a pattern tells apart", `const isLink = (s) => /^http/.test(s.mode);
    g.addNode("a", (s) => (isLink(s) ? write() : {})).addNode("b", (s) => (⟦!→⟧isLink(s) ? write() : {})).addEdge(START, "a").addEdge(START, "b").compile();`, "missing-reducer"],
  ["a builder whose method is replaced", `const add = g.addNode.bind(g); ⟦g.addNode = (name, node) => add(name, (s) => ({ text: node(s) }));→⟧
    g.addNode("a", () => "text").addEdge(START, "a").compile();`, "invalid-return"],
  ["an option that a setter keeps", `class App { options = { review: false }; set review(on) { this.options.review = on; } }
    const app = new App(); app.review = ⟦true→false⟧; const b = only(write); if (app.options.review) b.addNode("review", write); b.addEdge("a", "review").compile();`, "unknown-node"],
  ["a wrapper that knows a message by a method", `const wrap = (r) => (r._getType ? { messages: [r] } : r); only(() => ⟦wrap→⟧(new AIMessage("a"))).compile();`, "invalid-return"],
  ["one wrapper twice, and a timeout", `const limit = (f) => (s) => Promise.race([f(s), new Promise((_, reject) => setTimeout(reject, 9))]);
    only(limit(limit(() => ({ ⟦text→txt⟧: "a" })))).compile();`, "unknown-key"],
  ["a chat loop that keeps its own history", `const app = only(write).compile({ checkpointer: new MemorySaver() }), history = [];
    const config = { configurable: { thread_id: crypto.randomUUID() } };
    for await (const line of lines) { history.push(line); await app.invoke({ log: ⟦[line]→history⟧ }, config); }`, "duplicate-append"],
  ["a result that starts another thread", `const app = only(write).compile({ checkpointer: new MemorySaver() }), on = (thread_id) => ({ configurable: { thread_id } });
    await app.invoke(await app.invoke({}, on("1")), on(⟦"2"→"1"⟧));`, "duplicate-append"],
  ["an error handler", `g.addNode("a", write, { errorHandler: () => new Command({ goto: ⟦"rescue"→"rescu"⟧ }) }).addNode("rescue", write).addEdge(START, "a").compile();`, "unknown-node"],
  ["a checkpointer that the caller asks for", `const b = only(() => ({ text: interrupt("?") }));
    export const make = (keeps) => b.compile(keeps ? { checkpointer: new MemorySaver() } : {});
    --- app.ts
    import { make } from "./main";
    await make(⟦true→false⟧).invoke({});`, "missing-checkpointer"],
];

const PY_STATE = `class State(MessagesState):
    text: str
    mode: str
    log: Annotated[list, operator.add]
def only(node): return StateGraph(State).add_sequence([("first", lambda s: {"log": ["a"]}), ("a", node)]).add_edge(START, "first")
def write(state): return {"text": "a"}
g = StateGraph(State)`;

// prettier-ignore
const PYTHON: Case[] = [
  ["a wrapper that asks what it was given", `
    def tidy(r): return {"text": r.content} if hasattr(r, "content") else r if type(r) is dict else {}
    def reply(r): return {"messages": [r]} if isinstance(r, AIMessage) else r
    only(lambda s: tidy("a")).compile()
    only(lambda s: tidy(AIMessage("a"))).compile()
    only(lambda s: ⟦reply→⟧(AIMessage("a"))).compile()`, "invalid-return"],
  ["the state while its list is empty", `only(lambda s: s if ⟦not→⟧ s["log"] else {}).compile()`, "duplicate-append"],
  ["a default that is none of the values tested", `
    g.add_node("a", lambda s: write(s) if s["mode"] == "a" else {}).add_edge(START, "a")
    g.add_node("b", lambda s: write(s) if s.get("mode", "c") == ⟦"b"→"a"⟧ else {}).add_edge(START, "b").compile()`, "missing-reducer"],
  ["functions that are given names", `
    for name in ["a", "b"]:
        def node(state): return {}
        ⟦node.__name__ = name→⟧
        g.add_node(node).add_edge(START, node.__name__)
    g.compile()`, "name-clash"],
  ["a Command as a payload", `
    g.add_node("a", lambda s: s).add_node("b", write).add_conditional_edges(START, lambda s: Send("a", ⟦Command(goto="b")→{}⟧)).compile()`, "unreachable-node"],
  ["tools that may hand over", `
    from langgraph.prebuilt import ToolNode
    def build(tools): return only(ToolNode(⟦tools→[]⟧)).add_node("human", write).compile()`, "unreachable-node"],
  ["an error handler", `
    g.add_node("a", write, error_handler=lambda s, error: ⟦Command(goto="rescue")→{}⟧).add_node("rescue", write).add_edge(START, "a").compile()`, "unreachable-node"],
  ["abstract steps", `
    from abc import abstractmethod
    class Base:
        def __init__(self):
            self.builder = StateGraph(State).add_node(write)
            self.wire()
            self.graph = self.builder.compile()
        @abstractmethod
        def wire(self): ...
    --- app.py
    from main import Base
    class App(Base):
        def wire(self): self.builder.set_entry_point(⟦"write"→"read"⟧)
    App()`, "unknown-node"],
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
  ["destinations from a list", `
    members = [⟦"first"→"second"⟧]
    def boss(state) -> Command[Literal[*members, "__end__"]]: return Command(goto=END)
    only(boss).compile()`, "unknown-node"],
  ["a conversation that a checkpointer is to keep", `
    class Chat(TypedDict):
        history: ⟦Annotated[list, operator.add]→list⟧
    app = StateGraph(Chat).add_node("a", lambda s: {"history": ["Hello"]}).add_edge(START, "a").compile(checkpointer=InMemorySaver())
    app.invoke({"history": ["Hi"]}, {"configurable": {"thread_id": "1"}})`, "overwritten-list"],
  ["names that a class unpacks, and a record as a dictionary", `
    from dataclasses import asdict
    @dataclass
    class Reply:
        text: str
        FIRST, SECOND = "a", "b"
    g.add_node(Reply.SECOND, lambda s: asdict(Reply("a")) | {⟦"mode"→"mood"⟧: "a"}).add_edge(START, "b").compile()`, "unknown-key"],
  ["a generic alias", `
    Added = Annotated[list[T], ⟦operator.add→"Items"⟧]
    class Wide(TypedDict):
        text: Added[str]
    StateGraph(Wide).add_node("a", lambda s: {"text": ["a"]}).add_node("b", lambda s: {"text": ["b"]}).add_edge(START, "a").add_edge(START, "b").compile()`, "missing-reducer"],
  ["edges that the environment chooses", `
    import os
    g.add_node("a", write).add_node("b", write)
    if os.getenv("MODE", "a") == "a": g.add_edge(START, "a")
    if os.environ.get("MODE", "a") == ⟦"b"→"a"⟧: g.add_edge(START, "b")
    g.compile()`, "missing-reducer"],
  ["an error that is suppressed", `
    def route(state):
        with ⟦suppress→timing⟧(KeyError):
            return {"done": END}[state["mode"]]
        return "b"
    only(write).add_node("b", write).add_conditional_edges("a", route).compile()`, "unreachable-node"],
  ["a class as a decorator", `
    import functools
    class Node:
        def __init__(self, action, **options):
            ⟦functools.update_wrapper(self, action)→⟧
            self.__dict__.update(options)
        def __call__(self, state): return {}
    g.add_node(Node(write)).add_edge(START, Node(write, first="write").first).compile()`, "unknown-node"],
  ["mixins that each add a node", `
    class Core:
        def wire(self): return only(write)
    class Log(Core):
        def wire(self): return super().wire().add_node("log", write).add_edge("a", "log")
    class Audit(Core):
        def wire(self): return super().wire().add_node("audit", lambda s: {})
    class App(Log⟦, Audit→⟧): pass
    App().wire().add_edge("log", "audit").compile()`, "unknown-node"],
  ["a key that two bases declare", `
    class Plain(TypedDict):
        log: list
    class Both(⟦Plain, State→State, Plain⟧): pass
    StateGraph(Both).add_node("a", lambda s: {"log": [1]}).add_node("b", lambda s: {"log": [2]}).add_edge(START, "a").add_edge(START, "b").compile()`, "missing-reducer"],
  ["a set of what was added", `
    seen = set()
    for name in ["a", "a"]:
        if name not in seen:
            g.add_node(name, write)
            ⟦seen.add(name)→⟧
    g.add_edge(START, "a").compile()`, "name-clash"],
  ["a route under the setting that adds its node", `
    class App:
        def __init__(self):
            self.checks = False
        def enable(self): self.checks = True
        def route(self, state): return "check" if ⟦self.checks and →⟧state["text"] else END
        def build(self):
            builder = only(write)
            if self.checks: builder.add_node("check", write)
            return builder.add_conditional_edges("a", self.route).compile()
    App().build()`, "unknown-node"],
  ["a chain that gives text", `
    from langchain_core.output_parsers import StrOutputParser
    from langchain_openai import ChatOpenAI
    chain = ChatOpenAI() | StrOutputParser()
    only(lambda s: ⟦dict(text=chain.invoke("a"))→chain.invoke("a")⟧).compile()`, "invalid-return"],
  ["a default that an instance brings", `
    @dataclass
    class Game:
        score: Annotated[int, operator.add] = 10
    StateGraph(Game).add_node("a", lambda s: {}).add_edge(START, "a").compile().invoke(⟦Game()→{}⟧)`, "ignored-default"],
];

for (const [language, state, cases] of [
  ["javascript", JS_STATE, JAVASCRIPT],
  ["python", PY_STATE, PYTHON],
] as const) {
  const alarms = async (program: string, side: string) => {
    const [main, ...others] = dedent(program.replace(/⟦(.*?)→(.*?)⟧/gs, side)).split(/^ *--- (\S+)\n/m);
    const files = { [MAIN[language]]: withImports(language, `${state}\n${main}`) };
    for (let index = 0; index < others.length; index += 2) files[others[index]!] = others[index + 1]!;
    return (await check(files))
      .filter(({ severity }) => severity === "error" || severity === "warning")
      .map(({ rule }) => rule);
  };
  test.each(cases.map(([name, program, rule]) => ({ name, program, rule })))(
    `${language}: $name`,
    async ({ program, rule }) => {
      expect(await alarms(program, "$1")).toEqual([]);
      if (rule) expect(await alarms(program, "$2")).toContain(rule);
    },
  );
}
