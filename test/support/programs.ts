// Small programs for the tests of the command line and the language server.

export const STATE = `import { Annotation } from "@langchain/langgraph";

export const State = Annotation.Root({
  topic: Annotation<string>(),
  notes: Annotation<string[]>(),
});
`;

export const MENDED_STATE = STATE.replace(
  "Annotation<string[]>()",
  "Annotation<string[]>({ reducer: (old, update) => old.concat(update), default: () => [] })",
);

/** With STATE, `left` and `right` clash on `notes`. */
export const GRAPH = `import { END, START, StateGraph } from "@langchain/langgraph";
import { State } from "./state";

function left(state: typeof State.State) {
  return { notes: [state.topic] };
}

export const graph = new StateGraph(State)
  .addNode("left", left)
  .addNode("right", () => ({ notes: ["right"] }))
  .addEdge(START, "left")
  .addEdge(START, "right")
  .addEdge("left", END)
  .compile();
`;

export const CLASH = { "state.ts": STATE, "graph.ts": GRAPH };

/** The same clash in one file. */
export const SINGLE = STATE + GRAPH.replace('import { State } from "./state";\n', "");

/** Its only finding is a warning. */
export const LEFTOVER_EDGE = `import { Annotation, Command, START, StateGraph } from "@langchain/langgraph";

export const desk = new StateGraph(Annotation.Root({ topic: Annotation<string>() }))
  .addNode("classify", () => new Command({ goto: "refund" }), { ends: ["refund"] })
  .addNode("refund", () => ({}))
  .addNode("general", () => ({}))
  .addEdge(START, "classify")
  .addEdge("classify", "general")
  .compile();
`;

export const PARTLY_KNOWN = `import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { remote } from "some-package";

const chat = new StateGraph(MessagesAnnotation).addNode("remote", remote).addEdge(START, "remote").compile();
await chat.invoke({ messages: [] });
`;

export const PYTHON = `from typing import TypedDict
from langgraph.graph import START, StateGraph


class State(TypedDict):
    notes: list[str]


def left(state: State):
    return {"notes": ["left"]}


def right(state: State):
    return {"notes": ["right"]}


builder = StateGraph(State)
builder.add_node(left)
builder.add_node(right)
builder.add_edge(START, "left")
builder.add_edge(START, "right")
graph = builder.compile()
`;

export function inFolder(folder: string, files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}
