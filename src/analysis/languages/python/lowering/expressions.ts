// Lowers Python's expressions to the shared syntax.
import type { Span } from "../../../model/graph";
import type { CallExpression, Expression, Pattern, Property, Spread, Statement } from "../../../syntax/syntax";
import { lowerFunction } from "./definitions";
import { lowerAssignment, lowerComparison, lowerOperation } from "./operators";
import { assignment, intrinsic, literal, member, named, opaque, type Source } from "./source";
import { lowerString } from "./strings";
import { child, childrenIn, hasToken, type Node, parse, type Range } from "./tree";

/** Outside annotations, a subscript is taken for a type's arguments if what it follows is named like a type. */
const TYPE_NAME = /(^|\.)([A-Z][a-z]\w*|list|dict|set|frozenset|tuple|type)$/;
const SEQUENCES = /^(tuple|list|expression_list|pattern_list|tuple_pattern|list_pattern)$/;

/** The grammar sometimes binds a star to the first name of `*a.b` alone. */
function isStarred(node: Node): boolean {
  const [first] = node.children;
  return (
    /^list_splat/.test(node.type) || (first?.start === node.start && !SEQUENCES.test(node.type) && isStarred(first))
  );
}

function lowerItem(source: Source, node: Node): Expression | Spread {
  const value = lowerExpression(source, node);
  return isStarred(node) ? { kind: "spread", ...source.span(node), value } : value;
}

function lowerEntry(source: Source, node: Node): Property | Spread {
  const span = source.span(node);
  const name = child(node, "name");
  if (node.type !== "pair" && !name)
    return { kind: "spread", ...span, value: lowerExpression(source, node.children[0], node) };
  const key = name
    ? literal(source.nameOf(name), source.span(name))
    : lowerExpression(source, child(node, "key"), node);
  return { kind: "property", ...span, key, value: lowerExpression(source, child(node, "value"), node) };
}

export function isKeyword({ type }: Node): boolean {
  return type === "keyword_argument" || type === "dictionary_splat";
}

function lowerCall(source: Source, node: Node): Expression {
  const span = source.span(node);
  const callee = lowerExpression(source, child(node, "function"), node);
  if (callee.kind === "name" && callee.name === "super") return callee;
  const list = child(node, "arguments");
  const given = list?.type === "generator_expression" ? [list] : (list?.children ?? []);
  const keywords = given.filter(isKeyword).map((each) => lowerEntry(source, each));
  const args = given.filter((each) => !isKeyword(each)).map((each) => lowerItem(source, each));
  const call: CallExpression = {
    kind: "call",
    ...span,
    callee,
    args,
    named: keywords.length > 0 ? keywords : undefined,
  };
  source.calls.push(call);
  return call;
}

function lowerGeneric(source: Source, span: Span, head: Expression, items: Node[]): Expression {
  const args = items.map((item): Expression | Spread => {
    const inner = item.type === "type" ? item.children[0] : item;
    if (inner?.type !== "splat_type" && inner?.type !== "list_splat") return lowerExpression(source, item);
    return { kind: "spread", ...source.span(item), value: lowerExpression(source, inner.children[0], inner) };
  });
  return { kind: "call", ...span, callee: named("<generic>", span), args: [head, ...args] };
}

function lowerSubscript(source: Source, node: Node): Expression {
  const span = source.span(node);
  const [head, ...keys] = node.children;
  const object = lowerExpression(source, head, node);
  const [key] = keys;
  if (key?.type === "slice" && keys.length === 1) {
    const bounds = [0, 1, 2].map((index) => {
      const bound = key.children.find(({ start }) => key.tokens.filter(({ end }) => end <= start).length === index);
      return bound ? lowerExpression(source, bound) : literal(null, span);
    });
    return intrinsic("<slice>", span, object, ...bounds);
  }
  if (keys.length > 1 || (head?.type !== "call" && TYPE_NAME.test(source.textOf(head)))) {
    return lowerGeneric(source, span, object, keys);
  }
  return { kind: "member", ...span, object, key: lowerExpression(source, key, node) };
}

/** An annotation, which may be written in quotes. */
export function lowerAnnotation(source: Source, node: Node | undefined): Expression | undefined {
  const content = node?.children[0]?.type === "string" ? node.children[0].children[1] : undefined;
  if (content?.type !== "string_content") return node && lowerExpression(source, node);
  const { root, errors } = parse(`(${source.textOf(content)})`, content.start - 1);
  return lowerExpression(source, errors.length > 0 ? undefined : root.children[0]?.children[0], content);
}

/** What is assigned to. `local`: the names are a comprehension's own. */
export function lowerTarget(source: Source, node: Node, local = false): Pattern {
  const span = source.span(node);
  const [first, key] = node.children;
  if (node.type === "identifier") {
    const name = named(source.nameOf(node), span);
    return local ? name : source.variables.bind(name);
  }
  if (node.type === "attribute")
    return member(lowerExpression(source, first, node), source.nameOf(key), span, source.span(key ?? node));
  if (node.type === "subscript") {
    const isPlain = node.children.length === 2;
    const object = lowerExpression(source, first, node);
    return { kind: "member", ...span, object, key: isPlain ? lowerExpression(source, key, node) : opaque(span) };
  }
  if (!SEQUENCES.test(node.type)) return first ? lowerTarget(source, first, local) : named("", span);
  const targets = node.children.map((each) => lowerTarget(source, each, local));
  const star = node.children.findIndex(isStarred);
  if (star < 0 || star === targets.length - 1) {
    const rest = star < 0 ? undefined : targets.pop();
    return { kind: "list-pattern", ...span, items: targets.map((target) => ({ target })), rest };
  }
  // Names after a star count from the end, and the star's own items are not followed.
  const entries = targets.map((target, index) => ({
    target,
    key: index === star ? opaque(span) : literal(index < star ? index : index - targets.length, span),
  }));
  return { kind: "object-pattern", ...span, entries };
}

/** A comprehension is the loop that it stands for. */
function lowerComprehension(source: Source, node: Node): Expression {
  const span = source.span(node);
  const [element, ...clauses] = node.children;
  const result = named("<result>", span);
  source.loops++;
  const entry = element?.type === "pair" ? lowerEntry(source, element) : undefined;
  const add: Statement =
    entry?.kind === "property"
      ? assignment({ kind: "member", ...span, object: result, key: entry.key }, entry.value, span)
      : {
          kind: "expression",
          ...span,
          value: {
            kind: "call",
            ...span,
            callee: member(result, "append", span),
            args: [lowerExpression(source, element, node)],
          },
        };
  source.loops--;
  const loop = clauses.reduceRight<Statement>((inner, clause) => {
    const left = child(clause, "left");
    if (!left)
      return {
        kind: "if",
        ...span,
        test: lowerExpression(source, clause.children[0], clause),
        then: [inner],
        otherwise: [],
      };
    const items = lowerExpression(source, child(clause, "right"), clause);
    return {
      kind: "each",
      ...span,
      target: lowerTarget(source, left, true),
      declares: true,
      source: items,
      body: [inner],
    };
  }, add);
  const empty: Expression = entry ? { kind: "object", ...span, entries: [] } : { kind: "list", ...span, items: [] };
  const body: Statement[] = [{ kind: "declare", ...span, target: result, value: empty }, loop];
  return {
    kind: "sequence",
    ...span,
    body,
    result: node.type === "set_comprehension" ? opaque(span, [result]) : result,
  };
}

function lowerName(source: Source, node: Node): Expression {
  const span = source.span(node);
  const name = source.nameOf(node);
  if (name === "__name__") return intrinsic("<module-name>", span);
  return source.members?.has(name) ? member(named("this", span), name, span) : named(name, span);
}

/** Half-typed code may lack any part. A missing `node` becomes an unknown value at `around`. */
export function lowerExpression(source: Source, node: Node): Expression;
export function lowerExpression(source: Source, node: Node | undefined, around: Range): Expression;
export function lowerExpression(source: Source, node: Node | undefined, around?: Range): Expression {
  if (!node) return opaque(source.span(around!));
  const span = source.span(node);
  const part = (index: number) => lowerExpression(source, node.children[index], node);
  switch (node.type) {
    case "identifier":
      return lowerName(source, node);
    case "true":
    case "false":
      return literal(node.type === "true", span);
    case "none":
      return literal(null, span);
    case "integer":
    case "float": {
      const value = Number(source.textOf(node).replaceAll("_", ""));
      return Number.isNaN(value) ? opaque(span) : literal(value, span);
    }
    case "string":
    case "concatenated_string":
      return lowerString(source, node);
    case "await": {
      const value = part(0);
      if (value.kind === "call") value.awaited = true;
      return value;
    }
    case "type":
    case "list_splat":
    case "parenthesized_expression":
      return part(0);
    case "list":
    case "tuple":
    case "set":
    case "expression_list":
      return { kind: "list", ...span, items: node.children.map((each) => lowerItem(source, each)) };
    case "dictionary":
      return { kind: "object", ...span, entries: node.children.map((each) => lowerEntry(source, each)) };
    case "list_comprehension":
    case "set_comprehension":
    case "dictionary_comprehension":
    case "generator_expression":
      return lowerComprehension(source, node);
    case "attribute":
    case "member_type": {
      const key = node.children.at(-1) ?? node;
      return member(part(0), source.nameOf(key), span, source.span(key));
    }
    case "subscript":
      return lowerSubscript(source, node);
    case "generic_type":
      return lowerGeneric(source, span, part(0), node.children[1]?.children ?? []);
    case "call":
      return lowerCall(source, node);
    case "lambda":
      return lowerFunction(source, node);
    case "conditional_expression":
      return { kind: "conditional", ...span, then: part(0), test: part(1), otherwise: part(2) };
    case "yield": {
      const value = node.children.length > 0 ? part(0) : literal(null, span);
      return { kind: "yield", ...span, value, delegates: hasToken(node, "from") };
    }
    case "not_operator":
      return { kind: "not", ...span, value: part(0) };
    case "unary_operator": {
      const operator = node.tokens[0]?.type;
      const value = part(0);
      const isNumber = operator === "-" && value.kind === "constant" && typeof value.value === "number";
      return isNumber ? literal(-Number(value.value), span) : opaque(span, [value], operator);
    }
    case "comparison_operator":
      return lowerComparison(source, node);
    case "union_type":
    case "boolean_operator":
    case "binary_operator":
      return lowerOperation(node.tokens[0]?.type ?? "", part(0), part(1), span);
    case "assignment":
    case "augmented_assignment":
    case "named_expression":
      return lowerAssignment(source, node);
    default:
      return opaque(span, node.type === "ERROR" ? [] : node.children.map((each) => lowerExpression(source, each)));
  }
}

export function lowerReturned(source: Source, node: Node): Expression {
  const value = lowerExpression(source, node);
  if (node.type === "call" && value.kind === "call") value.unawaited = true;
  return value;
}

/** The subject of a `match`, or anything else that may be several values without brackets. */
export function lowerFields(source: Source, node: Node, field: string): Expression {
  const [first, ...others] = childrenIn(node, field);
  if (!first || others.length === 0) return lowerExpression(source, first, node);
  return { kind: "list", ...source.span(node), items: [first, ...others].map((each) => lowerItem(source, each)) };
}
