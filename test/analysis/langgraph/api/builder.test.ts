// What is done to a builder, and how its state is declared.
import { testPairs } from "../../support/pairs";

// prettier-ignore
testPairs("javascript", [
  ["a repeated node that is tried", `const b = only(write); ⟦try→⟧ { b.addNode("a", write); } ⟦catch {}→⟧ b.compile();`, "name-clash"],
  ["a node added after compiling", `const b = only(write); ⟦b.compile();→⟧ b.addNode("late", write); ⟦→b.compile();⟧`, "unreachable-node"],
  ["single items and a default", `new StateGraph(Annotation.Root({ all: Annotation<string[], string>({ reducer: (a, b) => [...a, b]⟦, default: () => []→⟧ }) }))
    .addNode("a", () => ({ all: "a" })).addEdge(START, "a").compile();`, "invalid-reducer"],
  ["channel classes", `import { AnyValue, LastValue } from "@langchain/langgraph/channels";
    new StateGraph({ channels: { text: new ⟦Any→Last⟧Value() } }).addNode({ a: write, b: write }).addEdge(START, "a").addEdge(START, "b").compile();`, "missing-reducer"],
  ["a builder whose method is replaced", `const add = g.addNode.bind(g); ⟦g.addNode = (name, node) => add(name, (s) => ({ text: node(s) }));→⟧
    g.addNode("a", () => "text").addEdge(START, "a").compile();`, "invalid-return"],
  ["an error handler", `g.addNode("a", write, { errorHandler: () => new Command({ goto: ⟦"rescue"→"rescu"⟧ }) }).addNode("rescue", write).addEdge(START, "a").compile();`, "unknown-node"],
]);

// prettier-ignore
testPairs("python", [
  ["an error handler", `
    g.add_node("a", write, error_handler=lambda s, error: ⟦Command(goto="rescue")→{}⟧).add_node("rescue", write).add_edge(START, "a").compile()`, "unreachable-node"],
  ["destinations from a list", `
    members = [⟦"first"→"second"⟧]
    def boss(state) -> Command[Literal[*members, "__end__"]]: return Command(goto=END)
    only(boss).compile()`, "unknown-node"],
  ["a generic alias", `
    Added = Annotated[list[T], ⟦operator.add→"Items"⟧]
    class Wide(TypedDict):
        text: Added[str]
    StateGraph(Wide).add_node("a", lambda s: {"text": ["a"]}).add_node("b", lambda s: {"text": ["b"]}).add_edge(START, "a").add_edge(START, "b").compile()`, "missing-reducer"],
  ["a key that two bases declare", `
    class Plain(TypedDict):
        log: list
    class Both(⟦Plain, State→State, Plain⟧): pass
    StateGraph(Both).add_node("a", lambda s: {"log": [1]}).add_node("b", lambda s: {"log": [2]}).add_edge(START, "a").add_edge(START, "b").compile()`, "missing-reducer"],
]);
