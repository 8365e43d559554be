// Classes, properties and functions as values.
import { testPairs } from "../support/pairs";

// prettier-ignore
testPairs("javascript", [
  ["a static flag that a method clears", `class Flags { static wide = true; static narrow() { Flags.wide = false; } } ⟦Flags.narrow();→⟧
    g.addNode({ a: write, b: write }).addEdge(START, "a").addEdge(Flags.wide ? START : "a", "b").compile();`, "missing-reducer"],
  ["functions that are given names", `const named = (name) => { const node = () => ({}); ⟦Object.defineProperty(node, "name", { value: name });→⟧ return node; };
    for (const node of [named("a"), named("b")]) g.addNode(node.name, node).addEdge(START, node.name); g.compile();`, "name-clash"],
  ["a hook that a subclass fills", `export class Base { wire(b) {} build() { const b = new StateGraph(State).addNode("a", write); this.wire(b); return b.compile(); } }
    --- app.ts
    import { Base } from "./main";
    class App extends Base { wire(b) { b.addEdge("__start__", ⟦"a"→"b"⟧); } } new App().build();`, "unknown-node"],
  ["a getter", `const plan = { get first() { return ⟦"a"→"b"⟧; } }; g.addNode("a", write).addEdge(START, plan.first).compile();`, "unknown-node"],
  ["an option that a setter keeps", `class App { options = { review: false }; set review(on) { this.options.review = on; } }
    const app = new App(); app.review = ⟦true→false⟧; const b = only(write); if (app.options.review) b.addNode("review", write); b.addEdge("a", "review").compile();`, "unknown-node"],
]);

// prettier-ignore
testPairs("python", [
  ["functions that are given names", `
    for name in ["a", "b"]:
        def node(state): return {}
        ⟦node.__name__ = name→⟧
        g.add_node(node).add_edge(START, node.__name__)
    g.compile()`, "name-clash"],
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
  ["names that a class unpacks, and a record as a dictionary", `
    from dataclasses import asdict
    @dataclass
    class Reply:
        text: str
        FIRST, SECOND = "a", "b"
    g.add_node(Reply.SECOND, lambda s: asdict(Reply("a")) | {⟦"mode"→"mdoe"⟧: "a"}).add_edge(START, "b").compile()`, "unknown-key"],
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
]);
