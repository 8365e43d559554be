// A recorded answer in the forms in which a model hands its own to LangChain.
import { findMessageClass } from "../values/classes";
import { field, fields, isObject } from "../values/reflect";

/** A whole generation or a part of one. A text model's has no message. */
export interface Chunk {
  text: string;
  message?: object;
  concat?: (next: Chunk) => Chunk;
}

export interface ModelResult {
  generations: (Chunk | Chunk[])[];
}

/** What `_generate` returns for a chat model's message, or for a text model's texts. */
export function resultOf(output: unknown): ModelResult {
  if (isObject(output) && !Array.isArray(output)) return { generations: [{ text: textOf(output), message: output }] };
  return { generations: [output].flat().map((text) => [{ text: String(text) }]) };
}

/** The one chunk that holds all of an answer. */
export function chunkOf(output: unknown): Chunk {
  if (!isObject(output)) return { text: String(output) };
  const MessageChunk = findMessageClass("AIMessageChunk");
  if (!MessageChunk) throw new Error("LangChain's AIMessageChunk was not found");
  if (output instanceof MessageChunk) return { text: textOf(output), message: output };
  const calls = [field(output, "tool_calls") ?? [], field(output, "invalid_tool_calls") ?? []].flat() as ToolCall[];
  const tool_call_chunks = calls.map(({ id, name, args }, index) => {
    return { type: "tool_call_chunk", id, name, index, args: typeof args === "string" ? args : JSON.stringify(args) };
  });
  const own = fields(output).filter(([key]) => !key.startsWith("lc_") && key !== "type");
  return { text: textOf(output), message: new MessageChunk({ ...Object.fromEntries(own), tool_call_chunks }) };
}

interface ToolCall {
  id?: string;
  name?: string;
  args?: unknown;
}

function textOf(message: object): string {
  const blocks = [field(message, "content")].flat();
  const texts = blocks.map((block) => (field(block, "type") === "text" ? field(block, "text") : block));
  return texts.filter((text) => typeof text === "string").join("");
}
