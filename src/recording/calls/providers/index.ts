// Recognises the requests that a provider's own SDK makes, which LangChain's callbacks do not see.
import { tryJson } from "../../values/json";
import { MODEL_PATH } from "../../../runtime/protocol";
import type { ChatMessage } from "../../values/interner";
import { eventsOf, fieldsOf, isEventStream, type Fields } from "../bodies";
import { anthropic } from "./anthropic";
import { openAiChat } from "./openai-chat";
import { openAiResponses } from "./openai-responses";
import { message, toolCallFields, type Answer, type Provider } from "./provider";

export { usage, type Answer, type Provider } from "./provider";

export const PROVIDERS = { "chat/completions": openAiChat, responses: openAiResponses, "v1/messages": anthropic };
export type Api = keyof typeof PROVIDERS;

/** A survey has `/responses` too, so the body must also name a model and hold a prompt. */
export function apiOf(method: string, url: string, request: Fields): Api | undefined {
  const api = MODEL_PATH.exec(url.replace(/[?#].*/, ""))?.[1] as Api | undefined;
  const isPrompt = api && method.toUpperCase() === "POST" && PROVIDERS[api].promptFields[0]! in request;
  return isPrompt && (api === "chat/completions" || typeof request.model === "string") ? api : undefined;
}

export function readResponse(provider: Provider, headers: [string, string][] | undefined, text: string): Answer {
  return isEventStream(headers) ? provider.readStream(eventsOf(text)) : provider.readAnswer(fieldsOf(tryJson(text)));
}

export function answerMessage({ id, content, toolCalls }: Answer): ChatMessage {
  return message("assistant", content, { id: id || undefined, ...toolCallFields(toolCalls) });
}
