// A `ToolNode` has no function of its own, so each of its tasks is placed at the tool that it will run.
import type { Ref, SourcePosition } from "../runtime/protocol";
import type { State, Task } from "./model";
import { nodeOf } from "./nodes";
import { isConversation, isToolCall, readMessage } from "./values/messages";
import type { Values } from "./values/store";

/** Undefined for any other node, and where only a library's tools will run. `state` is the one that the task is given. */
export function toolSourceOf(values: Values, task: Task, state: () => State): SourcePosition | undefined {
  const tools = nodeOf(task)?.tools;
  if (!tools) return undefined;
  const names = task.argument === undefined ? pendingInState(values, state()) : namesSent(values, task.argument);
  return names.map((name) => tools.find((tool) => tool.name === name)?.source).find(Boolean);
}

/** A Send holds one tool call, a list of them, a list of messages or a state. */
function namesSent(values: Values, argument: Ref): (string | undefined)[] {
  if (isConversation(values, argument)) return pendingIn(values, argument);
  const fields = values.entries(argument);
  const one = fields.get("lg_tool_call") ?? fields.get("tool_call");
  const calls = one ? [one] : [argument, ...values.items(argument)].filter((item) => isToolCall(values, item));
  if (calls.length === 0) return pendingInState(values, fields);
  return calls.map((call) => values.text(values.entries(call).get("name")));
}

function pendingInState(values: Values, state: State): string[] {
  const chats = [state.get("messages"), ...state.values()].filter((value) => isConversation(values, value));
  return chats.map((chat) => pendingIn(values, chat!)).find((names) => names.length > 0) ?? [];
}

/** The tools that the model's last message calls, without those that have been answered since. */
function pendingIn(values: Values, messages: Ref): string[] {
  const answered = new Set<string>();
  for (let index = values.size(messages) - 1; index >= 0; index--) {
    const message = readMessage(values, values.items(messages, index, index + 1)[0]!, 0);
    if (message?.toolCallId) answered.add(message.toolCallId);
    if (message?.role !== "ai") continue;
    return message.toolCalls.filter(({ id }) => !id || !answered.has(id)).map(({ name }) => name);
  }
  return [];
}
