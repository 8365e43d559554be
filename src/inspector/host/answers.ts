// What the user types as a value.
import JSON5 from "json5";
import { messageOf } from "../../common/message-of";
import type { Json } from "../../runtime/protocol";

export function parseJson(text: string): Json {
  try {
    return JSON5.parse<Json>(text);
  } catch (cause) {
    throw new Error(`This is not JSON: ${messageOf(cause).replace("JSON5: ", "")}. Text needs quotes.`, { cause });
  }
}

/** Plain words are a string. What starts like JSON must be JSON, so that a typo is not sent as text. */
export function parseAnswer(text: string): Json {
  return /^\s*([[{"]|(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)\s*$)/.test(text) ? parseJson(text) : text;
}
