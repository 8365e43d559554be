// `answer` declares `keywords` in its own input schema. The key is private: it is not in the input or the result.
import { Annotation, START, StateGraph } from "@langchain/langgraph";

const Input = Annotation.Root({ question: Annotation<string> });
const Output = Annotation.Root({ reply: Annotation<string> });
const Overall = Annotation.Root({ ...Input.spec, ...Output.spec });
const Private = Annotation.Root({ keywords: Annotation<string[]> });

function extract({ question }: typeof Input.State): object {
  return { keywords: question.split(" ").filter((word) => word.length > 5) };
}

function answer({ keywords = [] }: { keywords?: string[]; question?: string }) {
  return { reply: `Articles on: ${keywords.join(", ") || "nothing"}` };
}

const graph = new StateGraph({ stateSchema: Overall, input: Input, output: Output })
  .addNode("extract", extract)
  .addNode("answer", answer, { input: Private })
  .addEdge(START, "extract")
  .addEdge("extract", "answer")
  .compile();

console.log(JSON.stringify(await graph.invoke({ question: "How do reducers merge updates" })));
