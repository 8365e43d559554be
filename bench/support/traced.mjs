// Appends messages of 1 kB, one in each superstep or each Send task, and prints its peak memory in MB.
import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import process from "node:process";
import { AIMessage } from "@langchain/core/messages";
import { END, MemorySaver, MessagesAnnotation, Send, START, StateGraph } from "@langchain/langgraph";

setMaxListeners(0);
const [workload, count, saver] = process.argv.slice(2);
const COUNT = Number(count);

const builder = new StateGraph(MessagesAnnotation).addNode("reply", () => ({
  messages: [new AIMessage(randomBytes(512).toString("hex"))],
}));
if (workload === "steps") {
  builder.addEdge(START, "reply");
  builder.addConditionalEdges("reply", ({ messages }) => (messages.length < COUNT ? "reply" : END));
} else {
  builder.addConditionalEdges(START, () => Array.from({ length: COUNT }, (_, index) => new Send("reply", { index })));
}

const graph = builder.compile({ checkpointer: saver ? new MemorySaver() : undefined });
const { messages } = await graph.invoke(
  { messages: [] },
  { recursionLimit: COUNT + 1, configurable: { thread_id: "1" } },
);
if (messages.length !== COUNT) throw new Error(`${messages.length} messages`);
process.stdout.write(`${process.resourceUsage().maxRSS / 1024}\n`);
