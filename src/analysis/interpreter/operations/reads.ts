// Records where a task reads its state.
import type { Read, Span } from "../../model/graph";
import { contains, spanOf } from "../../model/span";
import type { Machine } from "../core/machine";
import type { Constant } from "../core/values";

/** `written` is the value that names the key, where the source has one. `access` is the whole expression. */
export function recordRead(
  m: Machine,
  text: string,
  access: Span,
  written: Constant | undefined,
  how: Read["how"],
): void {
  if (!written?.span) return void m.activity.reads.push({ text, span: spanOf(access), how: "implied" });
  const { span, literal } = written;
  const isSubscript = how === "plain" && m.textOf({ ...access, start: access.end - 1 }) === "]";
  const read: Read = { text, span: spanOf(span), how: isSubscript ? "subscript" : how };
  if (literal && !contains(span, literal)) read.literal = spanOf(literal);
  m.activity.reads.push(read);
}
