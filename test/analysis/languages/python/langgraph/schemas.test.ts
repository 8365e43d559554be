import { expect, test } from "vitest";
import { printChannels } from "../../../support/reading";
import { dedent } from "../../../rules/support/check";
import { RUNNERS } from "../../../rules/support/run";
import { IMPORTS, pythonGraph } from "../reading";

const HELPERS = `
    from typing_extensions import ReadOnly
    from langgraph.channels import AnyValue, BinaryOperatorAggregate, LastValue
    Log = Annotated[list, operator.add]
    def join(old, new, *, limit=9): return (old or []) + new
    def three(old, new, limit=9): return old + new
    def grow(old, new):
        old.extend(new)
        return old
    def forget(old, new): old + new
    def distinct(old, new): return list(dict.fromkeys(old + new))
    def missing(old, new): return old + [item for item in new if item not in old]
    async def later(old, new): return old + new`;

/** Each annotation, what the checker makes of it, and what LangGraph makes of two writes. */
const KEYS: [annotation: string, reducer: string, result: string, values?: string][] = [
  ["list", "", "[2]"],
  ["Annotated[list, operator.add]", ":append", "[1, 2]"],
  ['"Annotated[list[int], operator.concat]"', ":append", "[1, 2]"],
  ["Log", ":append", "[1, 2]"],
  ['Annotated[list, "the log", join]', ":append", "[1, 2]"],
  ["NotRequired[Annotated[Sequence[int], join]]", ":append", "[1, 2]"],
  ["Annotated[NotRequired[list], operator.add]", ":append", "[1, 2]"],
  ["Annotated[list | None, join]", ":append", "[1, 2]"],
  ["Annotated[list, partial(three, limit=2)]", ":append", "[1, 2]"],
  ["Annotated[list, BinaryOperatorAggregate(list, operator.add)]", ":append", "[1, 2]"],
  ["Annotated[list, lambda old, new: [*old, *new]]", ":append", "[1, 2]"],
  ["Annotated[list, lambda old, new: new or old]", ":replace", "[2]"],
  ["Annotated[list, AnyValue]", ":replace", "[2]"],
  ["Annotated[list, LastValue]", "", "[2]"],
  ["Annotated[list, distinct]", ":opaque", "[1, 2]"],
  ["Annotated[list, missing]", ":opaque", "[1, 2]"],
  ['Annotated[list, "what was said"]', "", "[2]"],
  ['Annotated[list, Field(description="a")]', "", "[2]"],
  ["Annotated[int, operator.add]", ":sum", "3", "1, 2"],
  ["Annotated[dict, operator.or_]", ":merge", "{1: 1, 2: 2}", "{1: 1}, {2: 2}"],
  ["Annotated[dict, lambda old, new: {**old, **new}]", ":merge", "{1: 1, 2: 2}", "{1: 1}, {2: 2}"],
  ['Annotated[int, "add"]', "!ignored", "2", "1, 2"],
  ['Annotated[list, operator.add, "the log"]', "!ignored", "[2]"],
  ["Annotated[list, operator.add, Field(default_factory=list)]", "!ignored", "[2]"],
  ['Annotated[Log, "the log"]', "!ignored", "[2]"],
  ["Optional[Log]", "!ignored", "[2]"],
  ["Log | None", "!ignored", "[2]"],
  ["ReadOnly[Log]", "!ignored", "[2]"],
  ["list[Annotated[int, operator.add]]", "!ignored", "[2]"],
  ["Annotated[int, sum]", ":opaque!throws", "TypeError", "1, 2"],
  ["Annotated[dict, operator.add]", ":opaque!throws", "TypeError", "{1: 1}, {2: 2}"],
  ["Annotated[set, operator.add]", ":opaque!throws", "TypeError", "{1}, {2}"],
  ["Annotated[list, list.extend]", ":opaque!returns-nothing", "TypeError"],
  ["Annotated[list, forget]", ":opaque!returns-nothing", "TypeError"],
  ["Annotated[list, lambda old, new: old.extend(new)]", ":opaque!returns-nothing", "AttributeError"],
  ["Annotated[int, max]", ":opaque!wrong-arity", "ValueError", "1, 2"],
  ["Annotated[list, list]", ":opaque!wrong-arity", "ValueError"],
  ["Annotated[list, three]", ":opaque!wrong-arity", "ValueError"],
  ["Annotated[list, lambda *both: both]", ":opaque!wrong-arity", "ValueError"],
  ["Annotated[list, grow]", ":append!mutates", "[1, 2]"],
  ["Annotated[list, operator.iadd]", ":append!mutates", "[1, 2]"],
];

test.each(KEYS)("%s", async (annotation, reducer, result, values = "[1], [2]") => {
  const program = `
    class State(TypedDict):
        key: ${annotation}
    one, two = ${values}
    g = StateGraph(State).add_sequence([("a", lambda s: {"key": one}), ("b", lambda s: {"key": two})])
    print(g.set_entry_point("a").compile().invoke({})["key"])`;
  expect(printChannels(await pythonGraph(HELPERS, program))).toBe(`key${reducer}`);
  const { output, error } = await RUNNERS.python(IMPORTS + dedent(HELPERS) + dedent(program));
  expect(error?.split(":")[0] ?? output).toBe(result);
});

const LOG = "Annotated[list, operator.add]";

test.each([
  ["a call of TypedDict", `State = TypedDict("State", {"a b": ${LOG}, "c": int}, total=False)`, "a b:append c"],
  ["a dict subclass", `class State(dict):\n    log: ${LOG}`, "log:append"],
  [
    "a dataclass",
    `@dataclass(kw_only=True)\nclass State:\n    log: ${LOG} = field(default_factory=list)`,
    "log:append",
  ],
  ["a model", `class State(BaseModel):\n    log: ${LOG} = []\n    model_config = {}`, "log:append"],
  ["messages", `class State(MessagesState):\n    room: int`, "messages:messages room"],
  [
    "a configured messages reducer",
    `class State(TypedDict):\n    m: Annotated[list, add_messages(format="langchain-openai")]`,
    "m:messages",
  ],
  ["a key declared again", `class State(MessagesState):\n    messages: list`, "messages"],
  [
    "two bases",
    `class A(TypedDict):\n    a: int\nclass B(TypedDict):\n    b: ${LOG}\nclass State(A, B): ...`,
    "a b:append",
  ],
  [
    "a managed value",
    `from langgraph.managed import RemainingSteps\nclass State(TypedDict):\n    left: RemainingSteps`,
    "",
  ],
  ["a base that is not found", `from elsewhere import Base\nclass State(Base):\n    a: int`, "a …"],
  [
    "a type that is not found",
    `from elsewhere import Log\nclass State(TypedDict):\n    a: Log\n    b: list[Log]`,
    "a:opaque b",
  ],
  [
    "a library's type",
    `import pandas as pd\nclass State(TypedDict):\n    a: pd.DataFrame\n    b: pd.Series | None`,
    "a b",
  ],
  ["a type statement", `type Log = ${LOG}\nclass State(TypedDict):\n    a: Log`, "a!ignored"],
  [
    "an async reducer",
    `async def f(a, b): return a + b\nclass State(TypedDict):\n    a: Annotated[list, f]`,
    "a:opaque!async",
  ],
  ["no keys", `State = dict`, "__root__"],
  ["one list", `State = ${LOG}`, "__root__:append"],
])("a state from %s", async (_name, schema, channels) => {
  expect(printChannels(await pythonGraph(schema, "StateGraph(State).compile()"))).toBe(channels);
});

test.each([
  [`StateGraph(State, input=Other)`, "a b"],
  [`StateGraph(state_schema=State, output_schema=Other)`, "a b"],
  [`StateGraph(State, Other)`, "a"],
  [`StateGraph(State).add_node(typed)`, "a b"],
  [`StateGraph(State).add_node("n", Agent().run)`, "a b"],
  [`StateGraph(State).add_node("n", lambda s: {}, input_schema=Other)`, "a b"],
  [`StateGraph(State).add_conditional_edges(START, typed)`, "a b"],
  [`StateGraph(State).add_node(returning)`, "a"],
  [`StateGraph(State).add_node("n", partial(typed))`, "a"],
  [`StateGraph(State).add_node(lost)`, "a …"],
  [`StateGraph(State).add_node(clashing)`, "a:append!throws"],
])("the keys of %s", async (graph, channels) => {
  const definitions = `
    from elsewhere import Lost
    class State(TypedDict):
        a: list
    class Other(TypedDict):
        b: int
    class Clash(TypedDict):
        a: ${LOG}
    class Agent:
        def run(self, state: "Other"): pass
    def typed(state: Other): pass
    def returning(state) -> Other: pass
    def lost(state: Lost): pass
    def clashing(state: Clash): pass`;
  expect(printChannels(await pythonGraph(definitions, `${graph}.compile()`))).toBe(channels);
});
