const STATE = `
    class State(TypedDict, total=False):
        log: Annotated[list, operator.add]
        next: str`;

export const PYTHON = {
  "a node in edges, a join, a router, its type and pauses": `${STATE}
    PAUSES = ["«plan»"]
    def route(state) -> Literal["«plan»", "__end__"]:
        if False:
            return "«plan»"
        return '«plan»' if len(state["log"]) < 4 else END
    builder = StateGraph(State)
    builder.add_node("«plan»", lambda state: {"log": ["plan"]})
    builder.add_node("side", lambda state: {"log": ["side"]})
    builder.add_node("act", lambda state: {"log": [{"plan": 1}["plan"]]})
    builder.set_entry_point("«plan»")
    builder.add_edge("«plan»", "side")
    builder.add_edge(["«plan»", "side"], "act")
    builder.add_conditional_edges("act", route)
    graph = builder.compile(checkpointer=InMemorySaver(), interrupt_before=["«plan»"], interrupt_after=PAUSES)
    config = {"configurable": {"thread_id": "plan"}}
    graph.invoke({"log": []}, config)
    snapshot = graph.get_state(config)
    print(snapshot.next == ("«plan»",), "«plan»" in snapshot.next)
    graph.update_state(config, {"log": ["edit"]}, as_node="«plan»")
    for chunk in graph.stream(None, config):
        print("«plan»" in chunk)
        for name, update in chunk.items():
            print(name == "«plan»")
    print(graph.invoke(None, config))`,

  "a node in goto, Send and Command's type": `${STATE}
    def first(state) -> Command[Literal["«work»", "__end__"]]:
        goto: Literal["«work»", "__end__"] = "«work»" if not state["log"] else END
        if goto == "«work»":
            print("work")
        return Command(goto=goto)
    def fan(state):
        return Command(goto=[Send("«work»", {"log": [n]}) for n in (1, 2)])
    builder = StateGraph(State).add_node(first).add_node("fan", fan, destinations=("«work»",))
    builder.add_node("«work»", lambda state: {"log": [len(state["log"])]})
    print(builder.add_edge(START, "first").add_edge(START, "fan").compile().invoke({"log": []}))`,

  "a node that is named after its function": `${STATE}
    def plan(state):
        return {"log": ["plan"]}
    def act(state):
        return {"log": ["act"]}
    builder = StateGraph(State)
    builder.add_node(¦«plan→"fresh", plan»)
    builder.add_node(act)
    builder.add_edge(START, "«plan»")
    builder.add_edge(«plan.__name__→"fresh"», "act")
    print(builder.compile().invoke({"log": []}), plan({}))`,

  "a node in a sequence": `${STATE}
    def plan(state):
        return {"log": ["plan"]}
    def act(state):
        return {"log": ["act"]}
    builder = StateGraph(State).add_sequence([«plan→("fresh", plan)», act]).add_edge(START, "«plan»")
    print(builder.compile().invoke({"log": []}))`,

  "constants, an enum and a table of nodes": `${STATE}
    from enum import Enum
    PLAN = "«plan»"
    TITLE = "plan"
    class Step(str, Enum):
        PLAN = "«plan»"
    NODES = {"«plan»": lambda state: {"log": [TITLE]}, "act": lambda state: {"log": ["act"]}}
    builder = StateGraph(State)
    for name, action in NODES.items():
        builder.add_node(name, action)
    builder.add_edge(START, PLAN).add_edge(Step.PLAN.value, "act")
    print(builder.compile().invoke({"log": []}))`,

  "a label that repeats the node's name follows it, and another stays": `${STATE}
    def route(state) -> Literal["«plan»", "again", "stop"]:
        return "«plan»" if not state["log"] else "again" if len(state["log"]) < 2 else "stop"
    paths = {"«plan»": "«plan»", "again": "«plan»", "stop": END}
    builder = StateGraph(State).add_node("«plan»", lambda state: {"log": [1]})
    builder.add_conditional_edges(START, route, paths).add_conditional_edges("«plan»", route, paths)
    print(builder.compile().invoke({"log": []}))`,

  "a label stays where the router's result is computed": `${STATE}
    builder = StateGraph(State).add_node("«plan»", lambda state: {"log": [1]})
    builder.add_conditional_edges(START, lambda state: state["next"], {"plan": "«plan»", "stop": END})
    print(builder.compile().invoke({"next": "plan"}))`,

  "a name that reaches the router through the state": `
    class State(TypedDict, total=False):
        log: Annotated[list, operator.add]
        next: Literal["«plan»", "__end__"]
    def boss(state):
        if state["log"] and state["next"] == "«plan»":
            return {"next": END}
        return {"next": "«plan»"}
    builder = StateGraph(State).add_node(boss).add_node("«plan»", lambda state: {"log": [1]})
    builder.add_edge(START, "boss").add_edge("«plan»", "boss")
    builder.add_conditional_edges("boss", lambda state: state["next"], ["«plan»", END])
    print(builder.compile().invoke({"log": []}))`,

  "the node of a prebuilt router": `
    from langgraph.prebuilt import ToolNode, tools_condition
    def add(a: int) -> int:
        "Adds one."
        return a + 1
    def model(state):
        calls = [{"name": "add", "args": {"a": 1}, "id": "1"}] if len(state["messages"]) == 1 else []
        return {"messages": [AIMessage("hi", tool_calls=calls)]}
    builder = StateGraph(MessagesState).add_node(model).add_node(«ToolNode→"fresh", ToolNode»([add]))
    builder.add_edge(START, "model").add_edge("«tools»", "model")
    builder.add_conditional_edges("model", tools_condition«→, {"tools": "fresh", "__end__": "__end__"}»)
    print([each.content for each in builder.compile().invoke({"messages": ["go"]})["messages"]])`,

  "a router of two graphs, and a third graph with a node of that name": `${STATE}
    def route(state):
        return "«plan»"
    one = StateGraph(State).add_node("«plan»", lambda state: {"log": [1]}).add_conditional_edges(START, route)
    two = StateGraph(State).add_node("«plan»", lambda state: {"log": [2]}).add_conditional_edges(START, route)
    three = StateGraph(State).add_node("plan", lambda state: {"log": [3]}).add_edge(START, "plan")
    print(one.compile().invoke({}), two.compile().invoke({}), three.compile(interrupt_after=["plan"]).invoke({}))`,

  "a parent's node that a subgraph goes to": `${STATE}
    inner = StateGraph(State).add_node("plan", lambda state: Command(goto="«plan»", graph=Command.PARENT))
    outer = StateGraph(State).add_node("inner", inner.add_edge(START, "plan").compile())
    outer.add_node("«plan»", lambda state: {"log": ["outer"]}).add_edge(START, "inner")
    print(outer.compile().invoke({"log": []}))`,

  "a key in schemas, reads, updates, inputs and results": `
    KEY = "«answer»"
    class Input(TypedDict):
        «answer»: str
    class Output(TypedDict):
        «answer»: str
    class State(TypedDict):
        «answer»: str
        extra: dict
    class Unrelated(TypedDict):
        answer: str
    def shout(state):
        return state["«answer»"].upper()
    def first(state: State):
        reply = {"answer": "x"}
        if state.get("extra"):
            if not state["«answer»"]:
                raise ValueError(f"no answer: {state['«answer»']}")
        update = {"«answer»": "unused", "extra": {"answer": "inner"}}
        if "«answer»" in state:
            update["«answer»"] = state["«answer»"] + reply["answer"]
        else:
            update["«answer»"] = "none"
        return update
    def second(state):
        return Command(update=dict(«answer»=shout(state) + state["extra"]["answer"]), goto="third")
    def third(state):
        return {**state, KEY: state.get(KEY, "answer") + "!"}
    builder = StateGraph(State, input_schema=Input, output_schema=Output)
    builder.add_sequence([first, second]).add_node(third).add_edge(START, "first")
    graph = builder.compile(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    result = graph.invoke(Input(«answer»="a"), config)
    graph.update_state(config, {"«answer»": "edited"})
    print("answer", result["«answer»"], graph.get_state(config).values["«answer»"])
    for chunk in graph.stream({"«answer»": "b"}, config):
        for update in chunk.values():
            print(update["«answer»"])`,

  "a key that is an attribute": `
    from pydantic import BaseModel, field_validator
    class State(BaseModel):
        «answer»: str = ""
        @field_validator("«answer»")
        @classmethod
        def trim(cls, answer):
            return answer.strip()
        def size(self):
            return len(self.«answer»)
    @dataclass
    class Reply:
        answer: str
    def write(state: State):
        answer = Reply(answer="x").answer
        match state:
            case State(«answer»=""):
                return {}
        return State(«answer»=f"{state.«answer»}{answer}{getattr(state, '«answer»')}{state.size()}")
    graph = StateGraph(State).add_node(write).add_edge(START, "write").compile()
    print(graph.invoke(State(«answer»=" a "))["«answer»"])`,

  "a key that subgraphs share, and one that has only its name": `
    class Outer(TypedDict):
        «text»: str
    class Inner(TypedDict):
        «text»: str
    class Called(TypedDict):
        «text»: str
    class Own(TypedDict):
        text: str
    inner = StateGraph(Inner).add_node("a", lambda s: {"«text»": s["«text»"] + "a"}).add_edge(START, "a").compile()
    called = StateGraph(Called).add_node("b", lambda s: {"«text»": s["«text»"] + "b"}).add_edge(START, "b").compile()
    own = StateGraph(Own).add_node("c", lambda s: {"text": s["text"] + "c"}).add_edge(START, "c").compile()
    def call(state):
        return called.invoke(state)
    def translate(state):
        result = own.invoke({"text": state["«text»"]})
        return {"«text»": result["text"]}
    graph = StateGraph(Outer).add_sequence([("inner", inner), call, translate]).add_edge(START, "inner").compile()
    print(graph.invoke({"«text»": ""})["«text»"])`,

  "a key that tools read and write": `
    from langchain_core.messages import ToolMessage
    from langchain_core.tools import InjectedToolCallId, tool
    from langgraph.prebuilt import InjectedState, ToolNode
    class State(MessagesState):
        «user»: str
    @tool
    def greet(user: Annotated[str, InjectedState("«user»")], call: Annotated[str, InjectedToolCallId]):
        "Greets."
        return Command(update={"«user»": user + "!", "messages": [ToolMessage(user, tool_call_id=call)]})
    graph = StateGraph(State).add_node("tools", ToolNode([greet])).add_edge(START, "tools").compile()
    asking = AIMessage("", tool_calls=[{"name": "greet", "args": {}, "id": "1"}])
    print(graph.invoke({"«user»": "Ada", "messages": [asking, ("user", "hi")][:1]})["«user»"])`,

  "keys and nodes in a class, loops and a factory": `
    State = TypedDict("State", {"«draft»": str, "title": str}, total=False)
    def setter(key, value):
        return lambda state: {key: value}
    class Desk:
        def __init__(self):
            builder = StateGraph(State).add_node("set", setter("«draft»", "draft")).add_node("join", self.join)
            self.graph = builder.add_edge(START, "set").add_edge("set", "join").compile()
        def join(self, state):
            match state:
                case {"«draft»": "none"}:
                    return {}
            return {"title": "".join(state.get(key, "") for key in ("«draft»", "title"))}
        def run(self):
            return self.graph.invoke({"«draft»": ""})
    desk = Desk()
    print(desk.run()["«draft»"], desk.run()["title"])`,

  "a key of a Send's payload and a worker's schema": `
    class State(TypedDict):
        log: Annotated[list, operator.add]
    class Job(TypedDict):
        «item»: int
    def work(job: Job):
        return {"log": [job["«item»"]]}
    builder = StateGraph(State).add_node(work)
    builder.add_conditional_edges(START, lambda state: [Send("work", {"«item»": item}) for item in (1, 2)])
    print(builder.compile().invoke({"log": []}))`,
};
