import { testRule } from "./support/check";

const GRAPH = `new StateGraph(MessagesAnnotation)`;

testRule("name-clash", {
  javascript: {
    repeated: `
      ${GRAPH}.addNode("a", () => ({})).addNode(«"a"», () => ({}));`,
    reserved: `
      ${GRAPH}.addNode(«END», () => ({})).addNode(«"a:b"», () => ({})).addNode(«"toString"», () => ({})).addNode("END", () => ({}));`,
    "a built-in key": `
      ${GRAPH}.addNode(«"messages"», () => ({}));`,
    "in the two arms of an if": `
      const builder = ${GRAPH};
      if (process.env.FAST) builder.addNode("a", () => ({}));
      else builder.addNode("a", () => ({}));`,
    "a private key that is declared later": `
      ${GRAPH}.addNode("draft", () => ({})).addNode("b", () => ({}), { input: Annotation.Root({ draft: Annotation }) });`,
  },
  python: {
    "a state key is allowed": `
      StateGraph(MessagesState).add_node("messages", lambda s: {}).add_node("toString", lambda s: {})`,
    "internal names": `
      class State(TypedDict):
          «checkpoint_id»: str
      StateGraph(State).add_node(«"configurable"», lambda s: {})`,
  },
});
