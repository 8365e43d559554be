// `classify` routes with a Command, but the edge from before it did is still there. For a refund both agents run.
import { Annotation, Command, START, StateGraph } from "@langchain/langgraph";

const Ticket = Annotation.Root({
  question: Annotation<string>,
  answer: Annotation<string>,
  log: Annotation<string[]>({ reducer: (current, update) => current.concat(update), default: () => [] }),
});
type State = typeof Ticket.State;

function classify(ticket: State) {
  const topic = ticket.question.includes("refund") ? "refund" : "general";
  return new Command({ goto: topic, update: { log: [`topic: ${topic}`] } });
}

function refund() {
  return { answer: "Your refund is on its way.", log: ["refund issued"] };
}

function general() {
  return { answer: "Have you tried our FAQ?", log: ["sent to the FAQ"] };
}

const graph = new StateGraph(Ticket)
  .addNode("classify", classify, { ends: ["refund", "general"] })
  .addNode("refund", refund)
  .addNode("general", general)
  .addEdge(START, "classify")
  .addEdge("classify", "general")
  .compile();

const { answer } = await graph.invoke({ question: "I want a refund", log: ["ticket opened"] });
console.log(answer);
