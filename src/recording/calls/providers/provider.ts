import { tryJson } from "../../values/json";
import type { Json, MessageRole } from "../../../runtime/protocol";
import type { Usage } from "../../model";
import { ChatMessage, type Internable } from "../../values/interner";
import { textOf, type Fields } from "../bodies";

/** A model's answer in no provider's form. A tool call's `args` are JSON text, as the model wrote it. */
export interface Answer {
  id?: string;
  content: string;
  toolCalls: { name: string; id: string; args: string }[];
  usage?: Usage;
}

/** One provider's API. Its functions take whatever JSON a program or a server may send. */
export interface Provider {
  /** The fields of a request that hold its prompt, the main one first. The rest are its settings. */
  promptFields: string[];
  readPrompt(request: Fields): ChatMessage[];
  readAnswer(response: Fields): Answer;
  readStream(events: Fields[]): Answer;
}

const ROLES = new Map<string, MessageRole>([
  ["user", "human"],
  ["assistant", "ai"],
  ["system", "system"],
  ["developer", "system"],
  ["tool", "tool"],
]);

/** A message with the entries that LangChain's have, and the provider's own word for its role. */
export function message(role: Json | undefined, content: Internable | undefined, more = {}): ChatMessage {
  return new ChatMessage(ROLES.get(textOf(role)) ?? "other", { role, content: content ?? "", ...more });
}

export function toolCallFields(toolCalls: Answer["toolCalls"]): Record<string, Internable | undefined> {
  const parsed = toolCalls.map((call) => ({ ...call, args: tryJson(call.args || "{}") }));
  const valid = parsed.filter(({ args }) => args !== undefined);
  const invalid = toolCalls.filter((_, index) => parsed[index]!.args === undefined);
  return {
    tool_calls: valid.length > 0 ? valid : undefined,
    invalid_tool_calls: invalid.length > 0 ? invalid : undefined,
  };
}

/** Undefined unless the counts are whole numbers. */
export function usage(input: unknown, output: unknown): Usage | undefined {
  const isCount = (count: unknown): count is number => Number.isSafeInteger(count) && (count as number) >= 0;
  return isCount(input) && isCount(output) ? { input, output } : undefined;
}
