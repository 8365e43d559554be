import type { Span } from "../../../model/graph";
import type { Expression } from "../../../syntax/syntax";
import { lowerExpression } from "./expressions";
import { intrinsic, literal, opaque, type Source } from "./source";
import { child, hasToken, type Node } from "./tree";

const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[0-7]{1,3}|[^])/g;
const ESCAPED: Record<string, string> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

function unescape(text: string): string {
  return text.replace(ESCAPE, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(parseInt(code, 8));
    return code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? whole);
  });
}

function partsOf(source: Source, node: Node): Expression[] {
  const prefix = source.textOf(node.children[0]).toLowerCase();
  return node.children.flatMap((part) => {
    const span = source.span(part);
    if (part.type === "interpolation") {
      const value = lowerExpression(source, child(part, "expression"), part);
      const isFormatted = part.children.length > 1 || hasToken(part, "=");
      return intrinsic("<text>", span, isFormatted ? opaque(span, [value]) : value);
    }
    if (part.type !== "string_content") return [];
    let text = source.textOf(part).replaceAll("\r\n", "\n");
    if (prefix.includes("b") || text.includes("\\N{")) return opaque(span);
    if (prefix.includes("f")) text = text.replace(/([{}])\1/g, "$1");
    return literal(prefix.includes("r") ? text : unescape(text), span);
  });
}

/** `"…%s…" % values`. */
export function lowerFormatted(template: string, values: Expression, span: Span): Expression {
  const given = values.kind === "list" ? values.items : [values];
  const texts = template.split(/%[sd]/);
  const isPlain = texts.length === given.length + 1 && texts.every((text) => !text.includes("%"));
  if (!isPlain || !given.every((value) => value.kind !== "spread"))
    return intrinsic("<text>", span, opaque(span, [values]));
  const parts = texts.flatMap((text, index) => [
    literal(text, span),
    ...given.slice(index, index + 1).map((value) => intrinsic("<text>", span, value)),
  ]);
  return { kind: "template", ...span, parts };
}

export function lowerString(source: Source, node: Node): Expression {
  const parts = (node.type === "string" ? [node] : node.children).flatMap((each) => partsOf(source, each));
  const span = source.span(node);
  return parts.every((part) => part.kind === "constant")
    ? literal(parts.map((part) => part.value).join(""), span)
    : { kind: "template", ...span, parts };
}
