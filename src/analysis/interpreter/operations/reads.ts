// Records where a task reads its state and its context.
import type { Read, Span } from "../../model/graph";
import { hasOrigin, type Origin } from "../../model/origin";
import { contains, spanOf } from "../../model/span";
import type { Expression } from "../../syntax/syntax";
import type { Machine } from "../core/machine";
import type { Call, Constant, Leaf } from "../core/values";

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

export function recordValueCall(value: Leaf, { m, site }: Call, method?: string): void {
  if (value.kind === "opaque" && value.place?.depth === "value")
    m.activity.valueCalls.push({ key: value.place.key, method, span: spanOf(site) });
}

/** Whether the access gives nothing for a missing owner, as `?.` and `getattr` do. */
function allowsMissingOwner(access: Span | Expression): boolean {
  if (!("kind" in access)) return false;
  const member = access.kind === "call" ? access.callee : access;
  return member.kind === "member" ? Boolean(member.optional) : access.kind === "call";
}

export function recordContextRead(m: Machine, text: string, access: Span): void {
  const isContext = (origin: Origin) => origin.kind === "member" && origin.key === "context";
  // The operands of a compound test are not kept, so any such test may be about the context.
  const isTested = m.path.some(({ test }) => test.isAttempt || test.cases || hasOrigin(test.origin, isContext));
  m.activity.contextReads.push({ text, span: spanOf(access), isGuarded: isTested || allowsMissingOwner(access) });
}
