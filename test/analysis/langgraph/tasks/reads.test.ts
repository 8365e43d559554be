// A read has the span of its key, since the editor renames what is written there.
import { expect, test } from "vitest";
import { graphOf, IMPORTS, STATE } from "../../support/reading";

async function readsIn(file: string, text: string): Promise<string[]> {
  const [node] = (await graphOf({ [file]: text })).nodes;
  return node!.reads.map(({ how, span, literal }) =>
    [how, ...[span, literal].flatMap((part) => (part ? text.slice(part.start, part.end) : []))].join(" "),
  );
}

test("in JavaScript", async () => {
  const program = `${IMPORTS}${STATE}const KEY = "count";
    const helper = ({ text: renamed, items }) => [renamed, items];
    new StateGraph(State).addNode("a", (state) => {
      log(state.text, state?.text, state["items"], state[KEY], "count" in state, helper(state), { ...state }.count);
    });`;
  expect(await readsIn("main.ts", program)).toEqual([
    "plain text",
    "plain text",
    'subscript "items"',
    'subscript KEY "count"',
    'test "count"',
    "plain text",
    "plain items",
    "copy count",
  ]);
});

test("in Python", async () => {
  const program = `from langgraph.graph import MessagesState, StateGraph
def a(state):
    log(state["a"], state.get('b', 1), state.c, getattr(state, "d"), "e" in state, f"{state['f']}")
StateGraph(MessagesState).add_node(a)`;
  expect(await readsIn("main.py", program)).toEqual([
    'subscript "a"',
    "plain 'b'",
    "plain c",
    'plain "d"',
    'test "e"',
    "subscript 'f'",
  ]);
});
