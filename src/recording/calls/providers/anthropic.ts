import type { ChatMessage } from "../../values/interner";
import { fieldsOf, objectsOf, textOf, type Fields } from "../bodies";
import { message, toolCallFields, usage, type Answer, type Provider } from "./provider";

function toolCalls(blocks: Fields[]): Answer["toolCalls"] {
  return blocks
    .filter(({ type }) => type === "tool_use")
    .map(({ name, id, input, partial_json: streamed }) => ({
      name: textOf(name),
      id: textOf(id),
      args: textOf(streamed) || JSON.stringify(input ?? {}),
    }));
}

/** A tool's result is a block of the user's message here, and reads better as a message of its own. */
function readMessage({ role, content }: Fields): ChatMessage[] {
  if (!Array.isArray(content)) return [message(role, content)];
  const blocks = objectsOf(content);
  const results = blocks.filter(({ type }) => type === "tool_result");
  const rest = blocks.filter(({ type }) => type !== "tool_result" && type !== "tool_use");
  return [
    ...results.map(({ content, tool_use_id: id, is_error: failed }) =>
      message("tool", content, { tool_call_id: id, status: failed ? "error" : undefined }),
    ),
    ...(results.length < blocks.length ? [message(role, rest, toolCallFields(toolCalls(blocks)))] : []),
  ];
}

function readAnswer(response: Fields, blocks = objectsOf(response.content)): Answer {
  const counts = fieldsOf(response.usage);
  // Anthropic leaves cached tokens out of `input_tokens`. LangChain and other providers count them.
  const cached = Number(counts.cache_read_input_tokens ?? 0) + Number(counts.cache_creation_input_tokens ?? 0);
  return {
    id: textOf(response.id),
    content: blocks.map(({ text }) => textOf(text)).join(""),
    toolCalls: toolCalls(blocks),
    usage: usage(Number(counts.input_tokens) + cached, counts.output_tokens),
  };
}

export const anthropic: Provider = {
  promptFields: ["messages", "system"],

  readPrompt: ({ system, messages }) => [
    ...(system ? [message("system", system)] : []),
    ...objectsOf(messages).flatMap(readMessage),
  ],

  readAnswer,

  readStream(events) {
    const response = fieldsOf(events.find(({ type }) => type === "message_start")?.message);
    const counts = { ...fieldsOf(response.usage) };
    const blocks = new Map<unknown, Fields>();
    for (const event of events) {
      if (event.type === "content_block_start") blocks.set(event.index, { ...fieldsOf(event.content_block) });
      const block = blocks.get(event.index) ?? {};
      for (const key of ["text", "partial_json"]) block[key] = textOf(block[key]) + textOf(fieldsOf(event.delta)[key]);
      for (const [key, count] of Object.entries(fieldsOf(event.usage))) counts[key] = count ?? counts[key];
    }
    return readAnswer({ ...response, usage: counts as Fields["usage"] }, [...blocks.values()]);
  },
};
