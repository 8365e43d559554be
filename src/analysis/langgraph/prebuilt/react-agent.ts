// The graph that LangGraph's older `create_react_agent` and `createReactAgent` build.
import { type Call, leavesOf, type Value } from "../../interpreter/core/values";
import { itemsOf } from "../../interpreter/operations/collections";
import { END, START } from "../../model/graph";
import type { Builder, Schemas } from "../api/builder";
import { type Given, MessagesNode, type Schema } from "../api/values";
import { merged, messagesKey } from "./agent";
import { AgentTools, modelNode } from "./agent-nodes";
import { libraryKey } from "./middleware";
import { firstOf, mayReturnDirectly, type Step, Wiring } from "./wiring";

export interface ReactAgentOptions {
  name?: string;
  tools?: Given;
  schema?: Schema;
  preModelHook?: Given;
  postModelHook?: Given;
  responseFormat?: Given;
}

const SPELLINGS = {
  python: { modelInput: "llm_input_messages", response: "structured_response" },
  javascript: { modelInput: "llmInputMessages", response: "structuredResponse" },
};

export function reactAgentSchemas(call: Call, { schema, responseFormat }: ReactAgentOptions): Schemas {
  const { response } = SPELLINGS[call.m.frontEnd.language];
  const own = { keys: [messagesKey(call), ...(responseFormat ? [libraryKey(response, call.span)] : [])] };
  const state = merged([{ ...own, managed: ["remaining_steps", "is_last_step"] }, schema]);
  return { state: { ...state, class: schema?.class } };
}

/** Whether an option may turn out to be missing when the program runs. */
export function mayBeMissing({ value }: Given): boolean {
  return leavesOf(value).some((leaf) => leaf.kind === "constant" || (leaf.kind === "opaque" && !leaf.library));
}

export function wireReactAgent(builder: Builder, call: Call, options: ReactAgentOptions): void {
  const { m, span } = call;
  const { preModelHook, postModelHook, responseFormat } = options;
  const { modelInput, response } = SPELLINGS[m.frontEnd.language];
  const wiring = new Wiring(builder, call, "agent", options.name);
  const stepFor = (name: string, given: Given | undefined): Step[] =>
    given ? [{ name, isOptional: mayBeMissing(given) }] : [];
  const given = options.tools?.value;
  const tools: Value = (given instanceof MessagesNode ? given.tools?.() : given) ?? m.list(span);
  const hasTools = m.frontEnd.language === "javascript" || itemsOf(m, tools, span).length > 0;
  const entry = firstOf(stepFor("pre_model_hook", preModelHook), ["agent"]);
  const exit = firstOf(stepFor("generate_structured_response", responseFormat), [END]);
  const afterReply = hasTools ? ["tools", ...exit] : exit;

  wiring.connect(START, entry);
  if (preModelHook) {
    wiring.node("pre_model_hook", preModelHook);
    wiring.connect("pre_model_hook", ["agent"]);
  }
  const input = preModelHook && merged([builder.schemas.state, { keys: [libraryKey(modelInput, span)] }]);
  wiring.node("agent", modelNode(["messages"]), undefined, { input });
  wiring.connect("agent", firstOf(stepFor("post_model_hook", postModelHook), afterReply));
  if (postModelHook) {
    wiring.node("post_model_hook", postModelHook);
    wiring.connect("post_model_hook", hasTools ? [...afterReply, ...entry] : exit);
  }
  if (hasTools) {
    wiring.node("tools", new AgentTools(wiring.span, tools));
    wiring.connect("tools", mayReturnDirectly(call, tools) ? [...entry, END] : entry);
  }
  if (responseFormat) {
    wiring.node("generate_structured_response", modelNode([response]));
    wiring.connect("generate_structured_response", [END]);
  }
}
