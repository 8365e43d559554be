// Lowers JavaScript's expressions to the shared syntax.
import { ts } from "ts-morph";
import type { Span } from "../../../model/graph";
import type {
  CallExpression,
  Expression,
  Operator,
  Pattern,
  Primitive,
  Property,
  Spread,
} from "../../../syntax/syntax";
import { lowerClass, lowerFunction } from "./functions";
import { INSTANTIATE, IS_EXACTLY, literal, member, named, REQUIRED, type Source } from "./source";
import { lowerType } from "./types";

const { SyntaxKind: Kind } = ts;

const ARITHMETIC: Partial<Record<string, Operator>> = { "+": "+", "-": "-", "*": "*", "%": "%", in: "in" };
const LOGICAL: Partial<Record<string, "and" | "or" | "nullish">> = { "&&": "and", "||": "or", "??": "nullish" };

function combine(operator: string, left: Expression, right: Expression, span: Span): Expression {
  const not = (value: Expression): Expression => ({ kind: "not", ...span, value });
  const binary = (operator: Operator, left: Expression, right: Expression): Expression => ({
    kind: "binary",
    ...span,
    operator,
    left,
    right,
  });
  const call = (name: string): Expression => ({
    kind: "call",
    ...span,
    callee: named(name, span),
    args: [left, right],
  });
  if (operator === "instanceof") return call(operator);
  if (/^[=!]==$/.test(operator) && right.kind === "constant" && (right.value ?? null) === null)
    return operator === "===" ? call(IS_EXACTLY) : not(call(IS_EXACTLY));
  if (operator === "===" || operator === "==") return binary("equals", left, right);
  if (operator === "!==" || operator === "!=") return not(binary("equals", left, right));
  if (operator === "<") return binary("less", left, right);
  if (operator === ">") return binary("less", right, left);
  if (operator === ">=") return not(binary("less", left, right));
  if (operator === "<=") return not(binary("less", right, left));
  if (operator === ",")
    return { kind: "sequence", ...span, body: [{ kind: "expression", ...span, value: left }], result: right };
  const logical = LOGICAL[operator];
  if (logical) return { kind: "logical", ...span, operator: logical, left, right };
  const arithmetic = ARITHMETIC[operator];
  return arithmetic ? binary(arithmetic, left, right) : { kind: "opaque", ...span, operator, parts: [left, right] };
}

function lowerBinary(source: Source, node: ts.BinaryExpression): Expression {
  const span = source.span(node);
  const { kind } = node.operatorToken;
  const operator = ts.tokenToString(kind) ?? "";
  const right = lowerExpression(source, node.right);
  if (kind === Kind.EqualsToken)
    return { kind: "assign", ...span, target: lowerTarget(source, node.left), value: right };
  const left = lowerExpression(source, node.left);
  if (kind < Kind.FirstCompoundAssignment || kind > Kind.LastCompoundAssignment)
    return combine(operator, left, right, span);
  return {
    kind: "assign",
    ...span,
    target: lowerTarget(source, node.left),
    value: combine(operator.slice(0, -1), left, right, span),
  };
}

function lowerUnary(source: Source, node: ts.PrefixUnaryExpression | ts.PostfixUnaryExpression): Expression {
  const span = source.span(node);
  const value = lowerExpression(source, node.operand);
  const operator = ts.tokenToString(node.operator) ?? "";
  if (operator === "!") return { kind: "not", ...span, value };
  if (operator === "-" && value.kind === "constant" && typeof value.value === "number")
    return literal(-value.value, span);
  if (operator !== "++" && operator !== "--") return { kind: "opaque", ...span, operator, parts: [value] };
  const [step, back] = operator === "++" ? ["+", "-"] : ["-", "+"];
  const target = lowerTarget(source, node.operand);
  const assign: Expression = { kind: "assign", ...span, target, value: combine(step, value, literal(1, span), span) };
  return ts.isPrefixUnaryExpression(node) ? assign : combine(back, assign, literal(1, span), span);
}

/** The left side of an assignment. */
export function lowerTarget(source: Source, node: ts.Expression): Pattern {
  const toPart = (value: Expression) =>
    value.kind === "assign" ? { target: value.target, fallback: value.value } : { target: toPattern(value) };
  const toPattern = (value: Expression): Pattern => {
    const { file, start, end } = value;
    if (value.kind === "name" || value.kind === "member") return value;
    if (value.kind !== "list" && value.kind !== "object") return named("", value);
    const spread = (value.kind === "list" ? value.items : value.entries).find((part) => part.kind === "spread");
    const rest = spread && toPattern(spread.value);
    if (value.kind === "list") {
      return {
        kind: "list-pattern",
        file,
        start,
        end,
        rest,
        items: value.items.flatMap((item) => (item.kind === "spread" ? [] : toPart(item))),
      };
    }
    const entries = value.entries.flatMap((entry) =>
      entry.kind === "spread" ? [] : { key: entry.key, ...toPart(entry.value) },
    );
    return { kind: "object-pattern", file, start, end, rest, entries };
  };
  return toPattern(lowerExpression(source, node));
}

export function lowerKey(source: Source, name: ts.PropertyName): Expression {
  if (ts.isComputedPropertyName(name)) return lowerExpression(source, name.expression);
  return literal(name.text, source.span(name));
}

function lowerItem(source: Source, node: ts.Expression): Expression | Spread {
  if (!ts.isSpreadElement(node)) return lowerExpression(source, node);
  return { kind: "spread", ...source.span(node), value: lowerExpression(source, node.expression) };
}

function lowerEntry(source: Source, node: ts.ObjectLiteralElementLike): Property | Spread {
  const span = source.span(node);
  if (ts.isSpreadAssignment(node)) return { kind: "spread", ...span, value: lowerExpression(source, node.expression) };
  const key = lowerKey(source, node.name);
  const name = key.kind === "constant" ? String(key.value) : undefined;
  let value: Expression = { kind: "opaque", ...span, parts: [] };
  if (ts.isPropertyAssignment(node)) value = lowerExpression(source, node.initializer, name);
  else if (ts.isShorthandPropertyAssignment(node)) value = named(node.name.text, span);
  else if (ts.isMethodDeclaration(node) || ts.isGetAccessor(node)) value = lowerFunction(source, node, name);
  return { kind: "property", ...span, key, value, isGetter: ts.isGetAccessor(node) };
}

function lowerCall(source: Source, node: ts.CallExpression | ts.NewExpression, receiver?: Expression): Expression {
  const { expression: target, typeArguments } = node;
  const span = { file: source.file, start: receiver?.start ?? source.span(node).start, end: node.end };
  const args = (node.arguments ?? []).map((argument) => lowerItem(source, argument));
  const [first] = args;
  const imports = target.kind === Kind.ImportKeyword || (ts.isIdentifier(target) && target.text === "require");
  if (imports && first?.kind === "constant") {
    const module: Expression = { kind: "import", ...span, specifier: String(first.value) };
    return ts.isIdentifier(target) ? { kind: "call", ...span, callee: named(REQUIRED, span), args: [module] } : module;
  }
  let callee =
    receiver && ts.isPropertyAccessExpression(target)
      ? lowerAccess(source, target, receiver)
      : lowerExpression(source, target);
  if (target.kind === Kind.SuperKeyword) {
    callee = member(callee, "constructor", callee);
    if (source.base) source.superCalls.push({ base: source.base, span });
  }
  const hint = typeArguments?.[0] && lowerType(source, typeArguments[0]);
  const call: CallExpression = { kind: "call", ...span, callee, args, constructs: ts.isNewExpression(node), hint };
  source.calls.push(call);
  return call;
}

/** Lowers `a.b().c().d()` from its start, so that the length of a chain does not fill the stack. */
function lowerChain(source: Source, last: ts.CallExpression): Expression {
  const chain: ts.CallExpression[] = [];
  let first = last;
  while (ts.isPropertyAccessExpression(first.expression) && ts.isCallExpression(first.expression.expression)) {
    chain.push(first);
    first = first.expression.expression;
  }
  return chain.reduceRight((receiver, call) => lowerCall(source, call, receiver), lowerCall(source, first));
}

function lowerAccess(
  source: Source,
  node: ts.PropertyAccessExpression | ts.ElementAccessExpression,
  object: Expression,
): Expression {
  const key = ts.isPropertyAccessExpression(node)
    ? lowerKey(source, node.name)
    : lowerExpression(source, node.argumentExpression);
  return { kind: "member", ...source.span(node), object, key, optional: ts.isOptionalChain(node) };
}

const KEYWORDS = new Map<ts.SyntaxKind, Primitive>([
  [Kind.TrueKeyword, true],
  [Kind.FalseKeyword, false],
  [Kind.NullKeyword, null],
  [Kind.OmittedExpression, undefined],
]);

/** `name` is what an anonymous function or class is stored as. */
export function lowerExpression(source: Source, node: ts.Expression, name?: string): Expression {
  if (ts.isCallExpression(node)) return lowerChain(source, node);
  const span = source.span(node);
  const lower = (part: ts.Expression) => lowerExpression(source, part);
  if (ts.isIdentifier(node)) return node.text === "undefined" ? literal(undefined, span) : named(node.text, span);
  if (ts.isStringLiteralLike(node)) return literal(node.text, span);
  if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node))
    return lowerAccess(source, node, lower(node.expression));
  if (ts.isObjectLiteralExpression(node))
    return { kind: "object", ...span, entries: node.properties.map((entry) => lowerEntry(source, entry)) };
  if (ts.isArrayLiteralExpression(node))
    return { kind: "list", ...span, items: node.elements.map((item) => lowerItem(source, item)) };
  if (ts.isArrowFunction(node) || ts.isFunctionExpression(node)) return lowerFunction(source, node, name);
  if (ts.isBinaryExpression(node)) return lowerBinary(source, node);
  if (ts.isNewExpression(node)) return lowerCall(source, node);
  if (ts.isNumericLiteral(node)) return literal(Number(node.text), span);
  if (ts.isRegularExpressionLiteral(node))
    return { kind: "opaque", ...span, operator: "regex", parts: [literal(node.text, span)] };
  if (KEYWORDS.has(node.kind)) return literal(KEYWORDS.get(node.kind), span);
  if (node.kind === Kind.ThisKeyword) return named("this", span);
  if (node.kind === Kind.SuperKeyword) return named("super", span);
  if (
    ts.isParenthesizedExpression(node) ||
    ts.isAwaitExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isSatisfiesExpression(node)
  ) {
    const value = lowerExpression(source, node.expression, name);
    if (value.kind === "call" && ts.isAwaitExpression(node)) value.awaited = true;
    return value;
  }
  if (ts.isExpressionWithTypeArguments(node)) {
    const hint = node.typeArguments?.[0] && lowerType(source, node.typeArguments[0]);
    return { kind: "call", ...span, callee: named(INSTANTIATE, span), args: [lower(node.expression)], hint };
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) return lowerUnary(source, node);
  if (ts.isConditionalExpression(node)) {
    return {
      kind: "conditional",
      ...span,
      test: lower(node.condition),
      then: lower(node.whenTrue),
      otherwise: lower(node.whenFalse),
    };
  }
  if (ts.isTemplateExpression(node)) {
    const parts = node.templateSpans.flatMap((part) => [lower(part.expression), literal(part.literal.text, span)]);
    return { kind: "template", ...span, parts: [literal(node.head.text, span), ...parts] };
  }
  if (ts.isYieldExpression(node)) {
    const value = node.expression ? lower(node.expression) : literal(undefined, span);
    return { kind: "yield", ...span, value, delegates: node.asteriskToken !== undefined };
  }
  if (ts.isClassExpression(node)) return lowerClass(source, node, name);
  if (ts.isTypeOfExpression(node))
    return { kind: "call", ...span, callee: named("typeof", span), args: [lower(node.expression)] };
  if (ts.isVoidExpression(node)) return combine(",", lower(node.expression), literal(undefined, span), span);
  if (ts.isDeleteExpression(node)) {
    const target = lower(node.expression);
    return target.kind === "member" ? { kind: "delete", ...span, target } : target;
  }
  const parts: Expression[] = [];
  const collect = (child: ts.Node): void =>
    void (ts.isExpression(child) ? parts.push(lower(child)) : child.forEachChild(collect));
  node.forEachChild(collect);
  return { kind: "opaque", ...span, parts };
}
