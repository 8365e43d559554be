// A recorded answer in the forms in which a model or a tool hands its own to LangChain.
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../protocol";
import { findMessageClass } from "../values/classes";
import { rebuild } from "../values/rebuild";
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
export function resultOf(recorded: Json): ModelResult {
  const output = rebuild(recorded);
  if (isObject(output) && !Array.isArray(output)) return { generations: [{ text: textOf(output), message: output }] };
  return { generations: [output].flat().map((text) => [{ text: String(text) }]) };
}

/** The one chunk that holds all of an answer. */
export function chunkOf(recorded: Json): Chunk {
  const output = rebuild(recorded);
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

/**
 * The same answer for LangChain's conversion of chunks to events. That reports a block's text only if the block has
 * started in an earlier chunk, and numbers blocks and tool calls together.
 */
export function eventChunksOf({ message }: Chunk): Chunk[] {
  const MessageChunk = message!.constructor as new (fields: object) => object;
  const content = field(message, "content");
  const blocks = ((typeof content === "string" ? [{ type: "text", text: content }] : content) as Block[]).filter(
    ({ type, text }) => !/^(invalid_)?tool_call/.test(type) && text !== "",
  );
  const toolCalls = (field(message, "tool_call_chunks") ?? []) as object[];
  const start = {
    ...Object.fromEntries(["id", "usage_metadata", "response_metadata"].map((key) => [key, field(message, key)])),
    content: blocks.map((block) => (block.type === "text" ? { ...block, text: "" } : block)),
  };
  const rest = {
    content: blocks.flatMap(({ type, text }, index) => (type === "text" ? [{ type, text, index }] : [])),
    tool_call_chunks: toolCalls.map((toolCall, index) => ({ ...toolCall, index: blocks.length + index })),
  };
  return [start, rest].map((fields) => ({ text: "", message: new MessageChunk(fields) }));
}

interface Block {
  type: string;
  text?: string;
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

/** The fields of a tool that LangChain reads as it wraps the tool's result. */
export interface ToolFields {
  name: string;
  responseFormat?: string;
  metadata?: unknown;
}

/** What a tool's `_call` returns for the recorded `output`. */
export function toolResultOf(tool: ToolFields, toolCallId: string | undefined, output: Json): unknown {
  const hasArtifact = tool.responseFormat === "content_and_artifact";
  const { $type, content, artifact, metadata, ...rest } = isObject(output) ? (output as Record<string, Json>) : {};
  const usual = {
    status: "success",
    name: tool.name,
    tool_call_id: toolCallId,
    additional_kwargs: {},
    response_metadata: {},
  };
  // LangChain makes such a message from its text, which saves searching the heap for the message's class.
  const isUsual =
    $type !== undefined &&
    typeof content === "string" &&
    (hasArtifact || artifact === undefined) &&
    (metadata === undefined) === (tool.metadata === undefined) &&
    isDeepStrictEqual(rest, usual);
  // LangChain passes any other message, and a Command, on as it is.
  const result = isUsual ? content : rebuild(output);
  return hasArtifact ? [result, isUsual && artifact !== undefined ? rebuild(artifact) : undefined] : result;
}
