import type { MessageRole, Ref } from "../../runtime/protocol";
import type { Values } from "./store";

export interface Message {
  role: MessageRole;
  id?: string;
  name?: string;
  /** Its text. A content block that is no text reads as its type in brackets. */
  content: string;
  toolCalls: { name: string; id?: string; args: Ref }[];
  toolCallId?: string;
}

/** A tool call has a name, arguments, an id and a type. Some providers add a field or two. */
const TOOL_CALL_FIELDS = 8;

export function isMessage(values: Values, ref: Ref | undefined): boolean {
  const node = values.node(ref);
  return node?.kind === "object" && node.role !== undefined;
}

/** Whether `ref` is one of a message's tool calls on its own, as an agent sends it to its tools. */
export function isToolCall(values: Values, ref: Ref): boolean {
  const isSmallObject = values.node(ref)?.kind === "object" && values.size(ref) <= TOOL_CALL_FIELDS;
  return isSmallObject && values.entries(ref).get("type") === "tool_call";
}

/** Whether `ref` is a list that starts and ends with a chat message. */
export function isConversation(values: Values, ref: Ref | undefined): boolean {
  if (ref === undefined || values.node(ref)?.kind !== "list") return false;
  const size = values.size(ref);
  return size > 0 && [size - 1, 0].every((at) => isMessage(values, values.items(ref, at, at + 1)[0]));
}

/** Undefined unless `ref` is a chat message. `content` is cut after `limit` characters. */
export function readMessage(values: Values, ref: Ref, limit = Infinity): Message | undefined {
  const node = values.node(ref);
  if (node?.kind !== "object" || !node.role) return undefined;
  const fields = values.entries(ref);
  return {
    role: node.role,
    id: values.text(fields.get("id")),
    name: values.text(fields.get("name")),
    content: contentText(values, fields.get("content") ?? "", limit),
    toolCalls: values.items(fields.get("tool_calls") ?? null).map((item) => {
      const call = values.entries(item);
      return {
        name: values.text(call.get("name")) ?? "",
        id: values.text(call.get("id")),
        args: call.get("args") ?? null,
      };
    }),
    toolCallId: values.text(fields.get("tool_call_id")),
  };
}

function contentText(values: Values, content: Ref, limit: number): string {
  const blockText = (block: Ref): string => {
    const fields = values.entries(block);
    return values.text(fields.get("text") ?? block, limit) ?? `[${values.text(fields.get("type")) ?? "block"}]`;
  };
  return values.text(content, limit) ?? values.items(content, 0, limit).map(blockText).join("\n").slice(0, limit);
}
