// The messages reducer merges by id, so the edit replaces its original and the removals prune the history.
import { AIMessage, type BaseMessage, HumanMessage, RemoveMessage } from "@langchain/core/messages";
import { Annotation, MemorySaver, messagesStateReducer, START, StateGraph } from "@langchain/langgraph";

const Chat = Annotation.Root({
  messages: Annotation<BaseMessage[]>({ reducer: messagesStateReducer, default: () => [] }),
});
type State = typeof Chat.State;

function redact({ messages }: State) {
  const question = messages[messages.length - 1]!;
  return { messages: [new HumanMessage({ id: question.id, content: question.text.replace(/\d{16}/, "[card]") })] };
}

function answer({ messages }: State) {
  const question = messages[messages.length - 1]!;
  return { messages: [new AIMessage({ id: `re-${question.id}`, content: `Noted: ${question.text}` })] };
}

function prune({ messages }: State) {
  return { messages: messages.slice(0, -4).map((message) => new RemoveMessage({ id: message.id! })) };
}

const graph = new StateGraph(Chat)
  .addSequence({ redact, answer, prune })
  .addEdge(START, "redact")
  .compile({ checkpointer: new MemorySaver() });

const thread = { configurable: { thread_id: "billing" } };
const questions = ["I was charged twice", "My card is 4000123412341234", "Please refund one charge"];
for (const [turn, content] of questions.entries()) {
  const { messages } = await graph.invoke({ messages: [new HumanMessage({ id: `q${turn + 1}`, content })] }, thread);
  console.log(`Turn ${turn + 1}: ${messages.length} messages`);
}
