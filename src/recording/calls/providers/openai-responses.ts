import type { ChatMessage } from "../../values/interner";
import { fieldsOf, objectsOf, textOf, type Fields } from "../bodies";
import { message, toolCallFields, usage, type Answer, type Provider } from "./provider";

function toolCall(item: Fields): Answer["toolCalls"][number] {
  return { name: textOf(item.name), id: textOf(item.call_id), args: textOf(item.arguments) };
}

function readItem(item: Fields): ChatMessage {
  if (item.type === "function_call") return message("assistant", "", toolCallFields([toolCall(item)]));
  if (item.type === "function_call_output") return message("tool", item.output, { tool_call_id: item.call_id });
  return item.role ? message(item.role, item.content) : message(item.type, [item]);
}

function readAnswer(response: Fields): Answer {
  const items = objectsOf(response.output);
  const parts = items.filter(({ type }) => type === "message").flatMap(({ content }) => objectsOf(content));
  const { input_tokens: input, output_tokens: output } = fieldsOf(response.usage);
  return {
    id: textOf(response.id),
    content: parts.map(({ text, refusal }) => textOf(text ?? refusal)).join(""),
    toolCalls: items.filter(({ type }) => type === "function_call").map(toolCall),
    usage: usage(input, output),
  };
}

export const openAiResponses: Provider = {
  promptFields: ["input", "instructions"],

  readPrompt: ({ instructions, input }) => [
    ...(instructions ? [message("system", instructions)] : []),
    ...(typeof input === "string" ? [message("user", input)] : objectsOf(input).map(readItem)),
  ],

  readAnswer,

  readStream(events) {
    const last = fieldsOf(events.findLast(({ response }) => response)?.response);
    if (objectsOf(last.output).length > 0) return readAnswer(last);
    // The program stopped reading before the event that repeats the whole response.
    const deltas = events.filter(({ type }) => type === "response.output_text.delta");
    return { ...readAnswer(last), content: deltas.map(({ delta }) => textOf(delta)).join("") };
  },
};
