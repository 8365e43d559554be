import { fieldsOf, objectsOf, textOf, type Fields } from "../bodies";
import { message, toolCallFields, usage, type Answer, type Provider } from "./provider";

function toolCall(call: Fields): Answer["toolCalls"][number] {
  const { name, arguments: args } = fieldsOf(call.function);
  return { name: textOf(name), id: textOf(call.id), args: textOf(args) };
}

function usageOf(response: Fields): Answer["usage"] {
  const { prompt_tokens: input, completion_tokens: output } = fieldsOf(response.usage);
  return usage(input, output);
}

export const openAiChat: Provider = {
  promptFields: ["messages"],

  readPrompt: ({ messages }) =>
    objectsOf(messages).map(({ role, content, tool_calls: calls, ...more }) =>
      message(role, content, { ...more, ...toolCallFields(objectsOf(calls).map(toolCall)) }),
    ),

  readAnswer(response) {
    const { content, refusal, tool_calls: calls } = fieldsOf(objectsOf(response.choices)[0]?.message);
    const toolCalls = objectsOf(calls).map(toolCall);
    return { id: textOf(response.id), content: textOf(content ?? refusal), toolCalls, usage: usageOf(response) };
  },

  readStream(events) {
    const answer: Answer = { id: textOf(events[0]?.id), content: "", toolCalls: [] };
    const calls = new Map<unknown, Answer["toolCalls"][number]>();
    for (const event of events) {
      const delta = fieldsOf(objectsOf(event.choices).find(({ index }) => !index)?.delta);
      answer.content += textOf(delta.content ?? delta.refusal);
      answer.usage = usageOf(event) ?? answer.usage;
      for (const part of objectsOf(delta.tool_calls)) {
        const call = calls.get(part.index ?? part.id);
        if (call) call.args += toolCall(part).args;
        else calls.set(part.index ?? part.id, toolCall(part));
      }
    }
    return { ...answer, toolCalls: [...calls.values()] };
  },
};
