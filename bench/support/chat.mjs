// A graph that adds one message in each superstep. Run as a script, it writes a thread of that many steps.
import { MessagesAnnotation, END, START, StateGraph } from "@langchain/langgraph";

const [source, thread_id, steps] = process.argv.slice(2);

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("reply", ({ messages }) => ({
    messages: [{ role: "ai", content: `${messages.length} `.padEnd(200, "word ") }],
  }))
  .addEdge(START, "reply")
  .addConditionalEdges("reply", ({ messages }) => (messages.length < Number(steps) ? "reply" : END))
  .compile();

if (source) {
  const isUrl = source.includes("://");
  const { PostgresSaver, SqliteSaver } = await import(
    `@langchain/langgraph-checkpoint-${isUrl ? "postgres" : "sqlite"}`
  );
  graph.checkpointer = (PostgresSaver ?? SqliteSaver).fromConnString(source);
  await graph.checkpointer.setup();
  await graph.invoke(
    { messages: [] },
    { configurable: { thread_id }, recursionLimit: 2 * steps + 1, durability: "sync" },
  );
  await (isUrl ? graph.checkpointer.end() : graph.checkpointer.db.close());
}
