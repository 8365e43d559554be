// Whole programs in Python's own idioms: what the checker reports, and what LangGraph really does.
import { expect, test } from "vitest";
import { check, dedent } from "../../rules/support/check";
import { RUNNERS } from "../../rules/support/run";
import { IMPORTS } from "./reading";

const SET_UP = `
    class State(TypedDict, total=False):
        log: Annotated[list[str], operator.add]
        notes: list[str]
        kind: str
        n: int
    def chain(schema, *nodes, **start):
        g = StateGraph(schema).add_sequence([(f"n{i}", node) for i, node in enumerate(nodes)])
        print(g.set_entry_point("n0").compile().invoke(start))
    def fan(schema, *nodes, **start):
        g = StateGraph(schema)
        for i, node in enumerate(nodes):
            g.add_node(f"n{i}", node).add_edge(START, f"n{i}")
        print(g.compile().invoke(start))`;

const PROGRAMS: [name: string, program: string, rules: string, result: string][] = [
  [
    "two writes to a plain dict state",
    `fan(dict, lambda s: {"a": 1}, lambda s: {"b": 1})`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a state that is one list",
    `g = StateGraph(Annotated[list, operator.add]).add_node("a", lambda s: [1])\nprint(g.set_entry_point("a").compile().invoke([0]))`,
    "",
    "[0, 1]",
  ],
  [
    "deep copies of the state from parallel nodes",
    `
    def a(state):
        new = copy.deepcopy(state)
        new["kind"] = "a"
        return new
    fan(State, a, lambda s: {"n": 2}, n=1)`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "parallel nodes that hand back a model with defaults",
    `
    class Model(BaseModel):
        n: int = 0
    fan(Model, lambda s: s, lambda s: s)`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "parallel nodes that return models with different fields set",
    `
    class Model(BaseModel):
        a: Optional[int] = None
        b: Optional[int] = None
    fan(Model, lambda s: Model(a=1), lambda s: Model(b=2))`,
    "",
    "{'a': 1, 'b': 2}",
  ],
  [
    "parallel nodes that return dataclasses",
    `
    @dataclass
    class Pair:
        a: Optional[int] = None
        b: int = 0
    fan(Pair, lambda s: Pair(a=1), lambda s: Pair(b=2))`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a node that hands back only its own input schema",
    `
    class Narrow(TypedDict):
        n: int
    def a(state: Narrow): return state
    fan(State, a, lambda s: {"kind": "b"}, n=1, kind="a", log=["x"])`,
    "",
    "{'log': ['x'], 'kind': 'b', 'n': 1}",
  ],
  [
    "+= on the state's list",
    `
    def a(state):
        state["log"] += ["a"]
        return {"n": 1}
    chain(State, a, lambda s: {"n": len(s["log"])})`,
    "state-mutation",
    "{'log': ['a'], 'n': 1}",
  ],
  [
    "+ and an assignment to a variable",
    `
    def a(state):
        notes = state.get("notes", [])
        notes = notes + ["a"]
        return {"notes": notes}
    chain(State, a, a)`,
    "",
    "{'log': [], 'notes': ['a', 'a']}",
  ],
  [
    "a method of the state that builds the update",
    `
    @dataclass
    class Cart:
        log: Annotated[list[str], operator.add] = field(default_factory=list)
        def with_item(self, item):
            return self.log + [item]
    chain(Cart, lambda s: {"log": ["a"]}, lambda s: {"log": s.with_item("b")})`,
    "duplicate-append",
    "{'log': ['a', 'a', 'b']}",
  ],
  [
    "a method of the state that rebuilds a plain list",
    `
    class Cart(BaseModel):
        notes: list[str] = []
        @property
        def kept(self):
            return list(self.notes)
    chain(Cart, lambda s: {"notes": s.kept + ["a"]}, lambda s: {"notes": s.kept + ["b"]})`,
    "",
    "{'notes': ['a', 'b']}",
  ],
  [
    "a value that is popped to be read",
    `
    def a(state):
        return {"kind": str(state.pop("n"))}
    chain(State, a, lambda s: {"log": [str(s["n"])]}, n=1)`,
    "",
    "{'log': ['1'], 'kind': '1', 'n': 1}",
  ],
  [
    "a command for the parent from a graph that a node invokes",
    `
    inner = StateGraph(State).add_node("a", lambda s: Command(graph=Command.PARENT, goto="rescue")).set_entry_point("a").compile()
    def outer(state):
        inner.invoke({})
    g = StateGraph(State).add_node(outer).add_node("rescue", lambda s: {"n": 1})
    print(g.set_entry_point("outer").compile().invoke({}))`,
    "",
    "{'log': [], 'n': 1}",
  ],
  [
    "objects that name themselves",
    `
    class Step:
        def __init__(self, name):
            self.__name__ = name
        def __call__(self, state):
            return {"log": [self.__name__]}
    print(StateGraph(State).add_sequence([Step("a"), Step("b")]).set_entry_point("a").compile().invoke({}))`,
    "",
    "{'log': ['a', 'b']}",
  ],
  [
    "a router that returns members of an enum",
    `
    class Way(Enum):
        LEFT = auto()
        RIGHT = auto()
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    g.set_conditional_entry_point(lambda s: Way.LEFT if s["n"] else Way.RIGHT, {Way.LEFT: "l", Way.RIGHT: "r"})
    print(g.compile().invoke({"n": 0}))`,
    "",
    "{'log': [], 'n': 2}",
  ],
  [
    "a router that returns a set of exclusive choices",
    `
    def route(state):
        chosen = set()
        chosen.add("l" if state["n"] else "r")
        return sorted(chosen)
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    print(g.set_conditional_entry_point(route, ["l", "r"]).compile().invoke({"n": 0}))`,
    "",
    "{'log': [], 'n': 2}",
  ],
  [
    "a router that returns a tuple",
    `
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    g.set_conditional_entry_point(lambda s: ("l", "r")).compile().invoke({})`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a router that takes the first that fits",
    `
    RULES = [("l", "left"), ("r", "right")]
    route = lambda s: next((node for node, word in RULES if word in s["kind"]), END)
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    print(g.set_conditional_entry_point(route, ["l", "r"]).compile().invoke({"kind": "up"}))`,
    "unknown-node",
    "KeyError",
  ],
  [
    "a router that matches every member of a literal type",
    `
    def route(state):
        match state["kind"]:
            case "left":
                return "l"
            case "right":
                return "r"
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    print(g.set_conditional_entry_point(route).compile().invoke({"kind": "left"})["n"])`,
    "",
    "1",
  ],
  [
    "a variable that a handler reads",
    `
    def route(state):
        try:
            way = "l"
            int(state["kind"])
            return "r"
        except ValueError:
            return way
    g = StateGraph(State).add_node("l", lambda s: {"n": 1}).add_node("r", lambda s: {"n": 2})
    print(g.set_conditional_entry_point(route).compile().invoke({"kind": "x"})["n"])`,
    "",
    "1",
  ],
  [
    "a cycle that ends by a counter in a closure",
    `
    def counting():
        turns = 0
        def route(state):
            nonlocal turns
            turns += 1
            return END if turns > 2 else "a"
        return route
    g = StateGraph(State).add_node("a", lambda s: {"log": ["a"]}).add_conditional_edges("a", counting())
    print(g.set_entry_point("a").compile().invoke({}))`,
    "",
    "{'log': ['a', 'a', 'a']}",
  ],
  [
    "a cycle that ends when a list on an object runs out",
    `
    class Script:
        def __init__(self):
            self.lines = ["a", "b"]
        def say(self, state):
            return {"log": [self.lines.pop(0)]}
        def route(self, state):
            return "say" if self.lines else END
    script = Script()
    g = StateGraph(State).add_node(script.say).add_conditional_edges("say", script.route)
    print(g.set_entry_point("say").compile().invoke({}))`,
    "",
    "{'log': ['a', 'b']}",
  ],
  [
    "a cycle that ends by a counter on a function",
    `
    def route(state):
        route.turns += 1
        return END if route.turns > 1 else "a"
    route.turns = 0
    g = StateGraph(State).add_node("a", lambda s: {"log": ["a"]}).add_conditional_edges("a", route)
    print(g.set_entry_point("a").compile().invoke({}))`,
    "",
    "{'log': ['a', 'a']}",
  ],
  [
    "nodes that a decorator registers",
    `
    NODES = {}
    def register(action):
        NODES[action.__name__] = action
        return action
    @register
    def a(state): return {"n": 1}
    @register
    def b(state): return {"n": 2}
    fan(State, *NODES.values())`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a list of Sends that is multiplied",
    `
    g = StateGraph(State).add_node("a", lambda s: {"n": 1})
    g.set_conditional_entry_point(lambda s: [Send("a", {})] * 2).compile().invoke({})`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a checkpointer from a with statement",
    `
    from contextlib import nullcontext
    from langgraph.checkpoint.memory import InMemorySaver
    g = StateGraph(State).add_node("a", lambda s: {"kind": interrupt("?")}).set_entry_point("a")
    with nullcontext(InMemorySaver()) as saver:
        app = g.compile(saver)
        config = {"configurable": {"thread_id": "1"}}
        app.invoke({}, config)
        print(app.invoke(Command(resume="a"), config)["kind"])`,
    "",
    "a",
  ],
  [
    "an update as a list of pairs",
    `fan(State, lambda s: Command(update=[("n", 1)], goto=END), lambda s: {"n": 2})`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "an overwrite written as a dictionary",
    `chain(State, lambda s: {"log": ["a"]}, lambda s: {"log": {"__overwrite__": s["log"] + ["b"]}})`,
    "",
    "{'log': ['a', 'b']}",
  ],
  [
    "a default on a key with a reducer",
    `
    class Model(BaseModel):
        log: Annotated[list, operator.add] = Field(default_factory=lambda: ["start"])
    chain(Model, lambda s: {"log": ["a"]})`,
    "ignored-default",
    "{'log': ['a']}",
  ],
  [
    "a string for a list that operator.add joins",
    `chain(State, lambda s: {"log": f"n is {s['n']}"}, n=1)`,
    "invalid-reducer",
    "TypeError",
  ],
  [
    "the text of a model's reply",
    `
    from langchain_core.language_models import FakeListChatModel
    model = FakeListChatModel(responses=["a"])
    chain(State, lambda s: model.invoke("?").content)`,
    "invalid-return",
    "InvalidUpdateError",
  ],
  [
    "a result that goes back into its own thread",
    `
    from langgraph.checkpoint.memory import InMemorySaver
    app = StateGraph(State).add_node("a", lambda s: {"log": ["a"]}).set_entry_point("a").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    print(app.invoke(app.invoke({}, config), config))`,
    "duplicate-append",
    "{'log': ['a', 'a', 'a']}",
  ],
  ...[
    ["str, Enum", "N.B", '"b"', "unknown-node"],
    ["str, Enum", '"b"', "N.B", "unknown-node"],
    ["str, Enum", "N.B", "N.B.value", "unknown-node"],
    ["str, Enum", "N.B", 'N("b")', ""],
    ["str, Enum", "N.B.value", "(N.B if s else N.B).value", ""],
    ["StrEnum", "N.B", '"b"', ""],
  ].map(([bases, node, goto, rule]): (typeof PROGRAMS)[number] => [
    `a goto to ${goto} for the node ${node} of a ${bases}`,
    `
    import logging
    logging.getLogger("langgraph").disabled = True
    class N(${bases}):
        B = "b"
    g = StateGraph(State).add_node("a", lambda s: Command(goto=${goto})).add_node(${node}, lambda s: {"n": 1})
    print("n" in g.set_entry_point("a").compile().invoke({"kind": "a"}) and (sys.version_info >= (3, 11) or ${rule ? "False" : "True"}))`,
    rule!,
    rule ? "False" : "True",
  ]),
  [
    "a coroutine that nothing awaits",
    `
    import warnings
    warnings.simplefilter("ignore", RuntimeWarning)
    async def ask(state): return {"n": 1}
    chain(State, lambda s: ask(s))`,
    "invalid-return",
    "InvalidUpdateError",
  ],
];

test.each(PROGRAMS)("%s", async (_name, program, rules, result) => {
  const source = IMPORTS + dedent(SET_UP) + dedent(program);
  const { output, error } = await RUNNERS.python(source);
  expect(error?.split(":")[0] ?? output).toBe(result);
  const findings = (await check({ "main.py": source })).filter(({ severity }) => /error|warning/.test(severity));
  expect([...new Set(findings.map(({ rule }) => rule))].join(" ")).toBe(rules);
});
