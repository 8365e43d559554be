import jsep from "jsep";

export class ExpressionError extends Error {
  override name = "ExpressionError";
}

export type Expression =
  | { kind: "literal"; value: null | boolean | number | string | undefined }
  | { kind: "name"; name: string }
  | { kind: "list"; items: Expression[] }
  | { kind: "member"; of: Expression; key: Expression }
  | { kind: "apply"; operation: Operation; operands: Expression[] };

const BINARY = {
  "||": "or",
  or: "or",
  "&&": "and",
  and: "and",
  "??": "default",
  "==": "==",
  "===": "==",
  is: "==",
  "!=": "!=",
  "!==": "!=",
  "is not": "!=",
  "<": "<",
  "<=": "<=",
  ">": ">",
  ">=": ">=",
  in: "in",
  "+": "+",
  "-": "-",
  "*": "*",
  "/": "/",
  "%": "%",
} as const;

export type Operation = (typeof BINARY)[keyof typeof BINARY] | "not" | "len" | "startsWith" | "endsWith";

const ORDERINGS = ["<", "<=", ">", ">="];
// Parsing and evaluating are recursive, and no expression of this length can overflow the stack.
const MAX_LENGTH = 2000;

// Python's `not` binds more loosely than a comparison, which jsep's unary operators cannot. So it is parsed as a
// binary operator with this for its left operand. The operand takes no text, so jsep must be sure to see the operator next.
const BEFORE_NOT = { type: "BeforeNot" };
jsep.hooks.add("gobble-token", function (environment) {
  if (/^not[ \t\r\n(!["'-]/.test(this.expr.slice(this.index))) environment.node = BEFORE_NOT;
});
const precedence = (operator: string): number => jsep.binary_ops[operator]!;
jsep.addBinaryOp("not", precedence("&&") + 0.5, true);
jsep.addBinaryOp("or", precedence("||"));
jsep.addBinaryOp("and", precedence("&&"));
for (const operator of ["is", "is not", "in", "not in"]) jsep.addBinaryOp(operator, precedence("=="));
for (const [name, value] of Object.entries({ None: null, True: true, False: false, undefined })) {
  jsep.addLiteral(name, value);
}

/** Reads a watch or condition, in JavaScript's spelling or Python's. */
export function parseExpression(text: string): Expression {
  if (!text.trim()) throw new ExpressionError("The expression is empty. Name a channel, as in `messages[-1]`.");
  if (text.length > MAX_LENGTH) throw new ExpressionError(`An expression may have at most ${MAX_LENGTH} characters.`);
  let tree: jsep.Expression;
  try {
    tree = jsep(text);
  } catch (error) {
    const { message, index } = error as Error & { index?: number };
    if (text.startsWith("=>", index)) throw unsupported("Functions");
    if (text[index ?? -1] === "=") throw new ExpressionError("An expression cannot assign. Compare with `==`.");
    throw new ExpressionError(`Cannot read the expression: ${message}.`);
  }
  return lower(tree);
}

function lower(tree: jsep.Expression): Expression {
  const node = tree as jsep.CoreExpression;
  switch (node.type) {
    case "Literal":
      return { kind: "literal", value: node.value as string };
    case "Identifier":
      return { kind: "name", name: node.name };
    case "ArrayExpression":
      return { kind: "list", items: node.elements.filter((item) => item !== null).map(lower) };
    case "MemberExpression":
      return {
        kind: "member",
        of: lower(node.object),
        key: node.computed ? lower(node.property) : literal(propertyName(node)),
      };
    case "UnaryExpression":
      if (node.operator === "!") return apply("not", lower(node.argument));
      if (node.operator === "-") return apply("-", literal(0), lower(node.argument));
      throw unsupported(`Operators such as \`${node.operator}\``);
    case "BinaryExpression":
      return lowerBinary(node);
    case "CallExpression":
      return lowerCall(node);
    case "Compound":
      throw new ExpressionError("Cannot read the expression: an operator is missing between two of its parts.");
    default:
      throw unsupported("Forms like this");
  }
}

function lowerBinary({ operator, left, right }: jsep.BinaryExpression): Expression {
  if (operator === "not" && left === BEFORE_NOT) return apply("not", lower(right));
  if (operator === "not in") return apply("not", apply("in", lower(left), lower(right)));
  if (!Object.hasOwn(BINARY, operator)) throw unsupported(`Operators such as \`${operator}\``);
  const operation = BINARY[operator as keyof typeof BINARY];
  const inner = left as jsep.CoreExpression;
  if (ORDERINGS.includes(operator) && inner.type === "BinaryExpression" && ORDERINGS.includes(inner.operator)) {
    return apply("and", lower(left), apply(operation, lower(inner.right), lower(right)));
  }
  return apply(operation, lower(left), lower(right));
}

function lowerCall(call: jsep.CallExpression): Expression {
  const callee = call.callee as jsep.CoreExpression;
  const [first, second, ...rest] = call.arguments.map(lower);
  if (first && !second && callee.type === "Identifier" && callee.name === "len") return apply("len", first);
  if (first && rest.length === 0 && callee.type === "MemberExpression" && !callee.computed) {
    const of = lower(callee.object);
    const member: Expression = { kind: "member", of, key: first };
    const method = propertyName(callee).toLowerCase();
    if (method === "get" && second) return apply("default", member, second);
    if (!second && (method === "get" || method === "at")) return member;
    if (!second && (method === "includes" || method === "has")) return apply("in", first, of);
    if (!second && method === "startswith") return apply("startsWith", of, first);
    if (!second && method === "endswith") return apply("endsWith", of, first);
  }
  throw new ExpressionError(
    "An expression never runs the program's code. It can call len(x), and x.at(i), x.get(key), x.includes(y), x.has(y), x.startsWith(y) and x.endsWith(y).",
  );
}

function propertyName({ property }: jsep.MemberExpression): string {
  return (property as jsep.Identifier).name;
}

function literal(value: string | number): Expression {
  return { kind: "literal", value };
}

function apply(operation: Operation, ...operands: Expression[]): Expression {
  return { kind: "apply", operation, operands };
}

function unsupported(what: string): ExpressionError {
  return new ExpressionError(
    `${what} are not supported. Use paths, indexes, len(), arithmetic, comparisons, in, and, or and not.`,
  );
}
