import type { Span } from "../../../model/graph";
import type { Expression, Operator } from "../../../syntax/syntax";
import { lowerExpression, lowerTarget } from "./expressions";
import { intrinsic, opaque, type Source } from "./source";
import { lowerFormatted } from "./strings";
import { child, type Node } from "./tree";

const ARITHMETIC = new Set(["+", "-", "*", "%"]);

function compare(operator: string, left: Expression, right: Expression, span: Span): Expression {
  const swaps = operator === ">" || operator === "<=";
  const test: Expression = {
    kind: "binary",
    ...span,
    operator: operator.endsWith("in") ? "in" : /^[<>]=?$/.test(operator) ? "less" : "equals",
    left: swaps ? right : left,
    right: swaps ? left : right,
  };
  return /not|^(!=|<=|>=|<>)$/.test(operator) ? { kind: "not", ...span, value: test } : test;
}

export function lowerComparison(source: Source, node: Node): Expression {
  const span = source.span(node);
  const operands = node.children.map((each) => lowerExpression(source, each));
  const tests = operands.slice(1).map((right, index) => {
    const left = operands[index]!;
    const between = node.tokens.filter(
      ({ start }) => start >= node.children[index]!.end && start < node.children[index + 1]!.start,
    );
    return compare(between.map(({ type }) => type).join(" "), left, right, span);
  });
  return tests.length === 0
    ? opaque(span)
    : tests.reduce((left, right) => ({ kind: "logical", ...span, operator: "and", left, right }));
}

export function lowerOperation(operator: string, left: Expression, right: Expression, span: Span): Expression {
  if (operator === "|") return intrinsic("<|>", span, left, right);
  if (operator === "and" || operator === "or") return { kind: "logical", ...span, operator, left, right };
  if (operator === "%" && left.kind === "constant" && typeof left.value === "string")
    return lowerFormatted(left.value, right, span);
  if (ARITHMETIC.has(operator)) return { kind: "binary", ...span, operator: operator as Operator, left, right };
  return opaque(span, [left, right], operator);
}

export function lowerAssignment(source: Source, node: Node): Expression {
  const span = source.span(node);
  const left = child(node, "left") ?? child(node, "name");
  const right = child(node, "right") ?? child(node, "value");
  const type = child(node, "type");
  if (type && source.textOf(type).includes("Literal")) source.unevaluated.push(lowerExpression(source, type));
  if (!left || !right) return opaque(span);
  let value = lowerExpression(source, right);
  if (node.type === "augmented_assignment") {
    const operator = node.tokens[0]?.type ?? "";
    const old = lowerExpression(source, left);
    const inPlace = operator === "+=" || operator === "|=";
    value = inPlace
      ? intrinsic(`<${operator}>`, span, old, value)
      : lowerOperation(operator.slice(0, -1), old, value, span);
  }
  return { kind: "assign", ...span, target: lowerTarget(source, left), value };
}
