// Which fixes are offered, and which of those are safe.
import { expect, test } from "vitest";
import type { Language } from "../../../../src/analysis/model/graph";
import { check, MAIN, withImports } from "../support/check";

async function offers(language: Language, program: string): Promise<string[]> {
  const [finding] = await check({ [MAIN[language]]: withImports(language, program) });
  return finding!.fixes
    .filter((fix) => fix.edits().length > 0)
    .map((fix) => fix.title + (fix.isSafe() ? " (safe)" : ""));
}

const APPEND = "Give `items` a reducer that appends";

const clash = (type: string, value: string, ending: string) => `
  class State(TypedDict):
      items: ${type}
  builder = StateGraph(State).add_node("a", lambda s: {"items": ${value}}).add_node("b", lambda s: {"items": ${value}})
  builder.add_edge(START, "a").add_edge(START, "b")
  ${ending}`;
const RUN = "builder.compile().invoke({})";
const CLEAR = `builder.add_node("c", lambda s: {"items": []}).add_edge("a", "c").compile().invoke({})`;

// prettier-ignore
test.each([
  ["a module that throws as it loads", clash("list", "[1]", RUN), [`${APPEND} (safe)`]],
  ["a module that can be imported", clash("list", "[1]", "graph = builder.compile()"), [APPEND]],
  ["a stream that is never read", clash("list", "[1]", "steps = builder.compile().stream({})"), [APPEND]],
  ["a run that pauses first", clash("list", "[1]", 'builder.compile(InMemorySaver(), interrupt_before=["a"]).invoke({})'), [APPEND]],
  ["a node that has to change too", clash("list", "[1]", CLEAR), [APPEND]],
  ["an Overwrite of a key that starts with no value", clash("Optional[list]", "[1]", CLEAR), []],
  ["Sends that may be only one", clash("list", "[1]", RUN).replace('add_edge(START, "a").add_edge(START, "b")', 'add_conditional_edges(START, lambda s: [Send("a", x) for x in load()]).add_edge("a", "b")'), [APPEND]],
  ["a pair", clash("tuple[int, int]", "(1, 2)", RUN), []],
  ["a set", clash("set[int]", "load()", RUN), ["Give `items` a reducer that joins sets"]],
])("a reducer in Python, for %s", async (_name, program, expected) => {
  expect(await offers("python", program)).toEqual(expected);
});

test.each([
  ["a private schema", "", "type Values = typeof State.State;", `${APPEND} (safe)`],
  ["an exported schema", "export ", "", APPEND],
  ["a schema that is exported later", "", "export { State };", APPEND],
  ["a schema that other code is given", "", "register(State);", APPEND],
])("a reducer in TypeScript, for %s", async (_name, modifier, ending, expected) => {
  const program = `
    ${modifier}const State = Annotation.Root({ items: Annotation<number[]> });
    export const graph = new StateGraph(State).addNode("a", () => ({ items: [1] })).addNode("b", () => ({ items: [2] }))
      .addEdge(START, "a").addEdge(START, "b").compile();
    ${ending}`;
  expect(await offers("javascript", program)).toEqual([expected]);
});

test.each([
  ["another type", '{"results": ["x"]}', "{}", false],
  ["another writer", '{"results": "x"}', '{"result": "y"}', false],
  ["neither", '{"results": "x"}', "{}", true],
])("respelling a key as one that has %s", async (_name, first, second, isOffered) => {
  const program = `
    class State(TypedDict):
        result: str
    StateGraph(State).add_sequence([("a", lambda s: ${first}), ("b", lambda s: ${second})]).add_edge(START, "a").compile()`;
  const respell = isOffered ? ["Change to `result`"] : [];
  expect(await offers("python", program)).toEqual([...respell, "Declare `results` in the state"]);
});

test.each([
  ["langgraph==0.6.7", false],
  ["langgraph>=0.2,<1.0", false],
  ["langgraph>=0.2", true],
  ["langgraph>=1.0,<1.5\nlanggraph-sdk==0.2.9", true],
])("a fix that needs Overwrite, with %s", async (requirements, isOffered) => {
  const files = { "main.py": withImports("python", clash("list", "[1]", CLEAR)), "requirements.txt": requirements };
  const [finding] = await check(files);
  expect(finding!.fixes[0]!.edits().length > 0).toBe(isOffered);
});

test("a node that another graph needs as it is gets other advice, and no fix", async () => {
  const program = `
    class Adding(TypedDict):
        log: Annotated[list, operator.add]
    class Replacing(TypedDict):
        log: list
    def note(s):
        return {"log": s["log"] + ["note"]}
    first = StateGraph(Adding).add_node(note).add_edge(START, "note").compile()
    second = StateGraph(Replacing).add_node(note).add_edge(START, "note").compile()`;
  expect(await offers("python", program)).toEqual([]);
  const [finding] = await check({ "main.py": withImports("python", program) });
  expect(finding!.message).toContain("give this graph its own node");
});

test.each([
  ["another graph has a node of the old name", "reviews", false],
  ["no other graph has", "review", true],
])("respelling a route in a shared path map, when %s", async (_name, other, isOffered) => {
  const program = `
    routes = {"go": "reviews"}
    def start(g):
        return g.add_conditional_edges(START, lambda s: "go", routes)
    first = start(StateGraph(MessagesState).add_node("review", lambda s: {})).compile()
    second = start(StateGraph(MessagesState).add_node("${other}", lambda s: {})).compile()`;
  expect((await offers("python", program)).includes("Change to `review`")).toBe(isOffered);
});

test.each([
  ["always", "True", true],
  ["only under a condition", "load()", false],
])("a route to a node that is added %s", async (_name, condition, isOffered) => {
  const program = `
    g = StateGraph(MessagesState).add_node("a", lambda s: {})
    if ${condition}:
        g.add_node("extra", lambda s: {}).add_edge("a", "extra")
    g.add_conditional_edges(START, lambda s: "a" if s["messages"] else "extra", ["a"]).compile()`;
  expect((await offers("python", program)).some((title) => title.includes("path map"))).toBe(isOffered);
});
