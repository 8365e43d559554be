// A support agent that looks an order up and refunds it. Its model is scripted, so it needs no API key.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, HumanMessage, SystemMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Annotation, END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";

const schema = { type: "object" as const, properties: { order: { type: "string" as const } }, required: ["order"] };

const findOrder = tool(() => "A teapot for 24 euros, delivered broken.", {
  name: "find_order",
  description: "Looks an order up.",
  schema,
});

const refund = tool(
  () => {
    console.log("Paying 24 euros back.");
    return "Refunded.";
  },
  { name: "refund", description: "Refunds an order.", schema },
);

/** Stands in for a real model. It calls each tool once, then answers. A word counts as a token. */
class ScriptedModel extends BaseChatModel {
  _llmType() {
    return "scripted";
  }

  async _generate(messages: BaseMessage[]) {
    const name = ["find_order", "refund"][messages.filter(({ type }) => type === "tool").length];
    const content = name ? "" : "Sorry about the teapot. Your 24 euros are on their way back.";
    const input_tokens = messages.flatMap(({ text }) => text.split(" ")).length;
    const message = new AIMessage({
      content,
      tool_calls: name ? [{ id: `call_${name}`, name, args: { order: "1042" } }] : [],
      usage_metadata: { input_tokens, output_tokens: 12, total_tokens: input_tokens + 12 },
    });
    return { generations: [{ text: content, message }] };
  }
}

const Support = Annotation.Root({ ...MessagesAnnotation.spec, letter: Annotation<string>() });
type State = typeof Support.State;

const model = new ScriptedModel({});

async function agent({ messages }: State) {
  const instructions = new SystemMessage("You work for a tea shop. Look an order up before you refund it.");
  return { messages: [await model.invoke([instructions, ...messages])] };
}

function route({ messages }: State) {
  return (messages.at(-1) as AIMessage).tool_calls?.length ? "tools" : "write";
}

function write({ messages }: State) {
  return { letter: `Dear customer, ${messages.at(-1)!.text}` };
}

const graph = new StateGraph(Support)
  .addNode("agent", agent)
  .addNode("tools", new ToolNode([findOrder, refund]))
  .addNode("write", write)
  .addEdge(START, "agent")
  .addConditionalEdges("agent", route, ["tools", "write"])
  .addEdge("tools", "agent")
  .addEdge("write", END)
  .compile();

const { letter } = await graph.invoke({ messages: [new HumanMessage("Order 1042 arrived broken.")] });
console.log(letter);
