// Where routers and commands lead, and how cycles end.
import { type Program, testPrograms } from "../real-runs";

testPrograms([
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
    "a list of Sends that is multiplied",
    `
    g = StateGraph(State).add_node("a", lambda s: {"n": 1})
    g.set_conditional_entry_point(lambda s: [Send("a", {})] * 2).compile().invoke({})`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  ...[
    ["str, Enum", "N.B", '"b"', "unknown-node"],
    ["str, Enum", '"b"', "N.B", "unknown-node"],
    ["str, Enum", "N.B", "N.B.value", "unknown-node"],
    ["str, Enum", "N.B", 'N("b")', ""],
    ["str, Enum", "N.B.value", "(N.B if s else N.B).value", ""],
    ["StrEnum", "N.B", '"b"', ""],
  ].map(([bases, node, goto, rule]): Program => [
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
]);
