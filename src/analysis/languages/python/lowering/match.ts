// `match` becomes a chain of `if`s. Patterns of values are followed, and any other may match or not.
import type { Expression, Statement } from "../../../syntax/syntax";
import { lowerExpression, lowerFields, lowerTarget } from "./expressions";
import { assignment, literal, member, named, opaque, type Source } from "./source";
import { lowerBlock } from "./statements";
import { child, childrenIn, descendants, hasToken, type Node } from "./tree";

const LITERALS = /^(string|concatenated_string|integer|float|true|false|none)$/;

function isCapture(node: Node): boolean {
  const { type, parent } = node;
  if (type === "identifier") return /^(as|splat)_pattern$/.test(parent?.type ?? "");
  return node.children.length === 1 && !(parent?.type === "class_pattern" && parent.children[0] === node);
}

function testOf(source: Source, pattern: Node, subject: Expression): Expression {
  const span = source.span(pattern);
  const [first, second] = pattern.children;
  const capturing = (names: Node[], value: Expression, result: Expression): Expression => {
    const body = names.map((name) => assignment(lowerTarget(source, name), value, span));
    return { kind: "sequence", ...span, body, result };
  };
  const equals = (right: Expression): Expression => ({
    kind: "binary",
    ...span,
    operator: "equals",
    left: subject,
    right,
  });
  if (hasToken(pattern, "_") && /^(case|union)_pattern$/.test(pattern.type)) return literal(true, span);
  if (LITERALS.test(pattern.type)) return equals(lowerExpression(source, pattern));
  if (first && !hasToken(pattern, "-")) {
    if (pattern.type === "case_pattern") return testOf(source, first, subject);
    if (pattern.type === "as_pattern" && second) return capturing([second], subject, testOf(source, first, subject));
    if (pattern.type === "union_pattern") {
      return pattern.children
        .map((each) => testOf(source, each, subject))
        .reduce((left, right) => ({ kind: "logical", ...span, operator: "or", left, right }));
    }
    if (pattern.type === "dotted_name") {
      if (!second) return capturing([first], subject, literal(true, span));
      const members = pattern.children.slice(1);
      return equals(
        members.reduce((owner, name) => member(owner, source.nameOf(name), span), lowerExpression(source, first)),
      );
    }
  }
  const attributes = descendants(pattern, /^keyword_pattern$/, /^(class|dict|keyword)_pattern$/);
  for (const key of pattern.type === "dict_pattern" ? childrenIn(pattern, "key") : [])
    source.unevaluated.push({ kind: "member", ...span, object: { ...subject }, key: lowerExpression(source, key) });
  for (const [name] of pattern.type === "class_pattern" ? attributes.map(({ children }) => children) : [])
    source.unevaluated.push(member({ ...subject }, source.nameOf(name), span, source.span(name!)));
  const captures = descendants(pattern, /^(identifier|dotted_name)$/).filter(isCapture);
  return capturing(captures, opaque(span, [subject]), opaque(span, [subject]));
}

export function lowerMatch(source: Source, node: Node): Statement {
  const span = source.span(node);
  const subject = named("<subject>", span);
  const value = lowerFields(source, node, "subject");
  const arms = (child(node, "body")?.children ?? []).map((clause) => {
    const patterns = clause.children.filter(({ type }) => type === "case_pattern");
    const guard = child(clause, "guard");
    const whole = patterns.length === 1 ? patterns[0]! : { ...clause, children: patterns };
    let test = testOf(source, whole, subject);
    if (guard)
      test = {
        kind: "logical",
        ...span,
        operator: "and",
        left: test,
        right: lowerExpression(source, guard.children[0], guard),
      };
    return { test, then: lowerBlock(source, child(clause, "consequence")) };
  });
  const chain = arms.reduceRight<Statement[]>((otherwise, arm) => [{ kind: "if", ...span, ...arm, otherwise }], []);
  return { kind: "block", ...span, body: [{ kind: "declare", ...span, target: subject, value }, ...chain] };
}
