// Reads the one-line preview that Variables shows, and that an editor offers as the start of an edit.
import { isFields } from "../../recording";
import type { Json } from "../../runtime/protocol";
import { QUOTED, tryLiteral } from "./literals";

/** What a preview has in place of the text or the items that do not fit. */
export const ELLIPSIS = "…";

const CONTAINER = /^(?:([\p{ID_Start}_$][\p{ID_Continue}$]*) )?(?:\[([^]*)\]|\{([^]*)\})$/u;
const TOKEN = new RegExp(String.raw`${QUOTED}|=>|[,:()[\]{}]`, "g");

/** A piece of a preview that spells out no value: a shortened text, `… 3 more`, a date or a message. */
export type Placeholder = { $type: "$placeholder"; text: string };

export function isPlaceholder(json: Json | undefined): json is Placeholder {
  return isFields(json) && json.$type === "$placeholder";
}

/**
 * A preview, edited or not, in the form that `toJson` gives. With `isShortened`, no text that has an ellipsis is
 * whole.
 */
export function readPreview(preview: string, isShortened: boolean): Json {
  const text = preview.trim();
  const literal = isShortened && text.includes(ELLIPSIS) ? undefined : tryLiteral(text);
  if (literal !== undefined) return literal;
  const read = (part: string): Json => readPreview(part, isShortened);
  const placeholder: Placeholder = { $type: "$placeholder", text };
  const [, type, items, fields] = CONTAINER.exec(text) ?? [];
  const parts = split(items ?? fields ?? "", ",").filter((part) => part.trim());
  if (items !== undefined) return type ? { $type: type, items: parts.map(read) } : parts.map(read);
  if (fields === undefined) return placeholder;

  const pairs = parts.map((part) => split(part, "=>"));
  if (type && pairs.some((pair) => pair.length === 2)) {
    return { $type: type, entries: pairs.map((pair) => (pair.length === 2 ? pair.map(read) : read(pair.join("=>")))) };
  }
  const entries = parts.map((part): [string, Json] => {
    const [label = "", ...rest] = split(part, ":");
    if (rest.length === 0) return [ELLIPSIS, { $type: "$placeholder", text: part.trim() }];
    const key = tryLiteral(label);
    return [typeof key === "string" ? key : label.trim(), read(rest.join(":"))];
  });
  const hasLostPart = new Set(entries.map(([key]) => key)).size < entries.length;
  return hasLostPart ? placeholder : { ...(type && { $type: type }), ...Object.fromEntries(entries) };
}

/** Splits at each `separator` that is outside all quotes and brackets. */
function split(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (/^[([{]$/.test(token)) depth++;
    else if (/^[)\]}]$/.test(token)) depth--;
    else if (token === separator && depth === 0) {
      parts.push(text.slice(start, index));
      start = index + token.length;
    }
  }
  return [...parts, text.slice(start)];
}
