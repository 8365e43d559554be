// The kinds of state that Python allows, and the keys that their instances write.
import { testPrograms } from "../real-runs";

testPrograms([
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
]);
