// Types are read from their syntax alone, and aliases only within their file.
import { ts } from "ts-morph";
import type { ValueType } from "../../../model/graph";
import type { Expression, Hint } from "../../../syntax/syntax";
import { literal, member, named, type Source } from "./source";

const { SyntaxKind: Kind } = ts;
/** Real types nest a few levels deep. The limit ends a recursive alias. */
const MAX_TYPE_DEPTH = 8;

const KEYWORDS = new Map<ts.SyntaxKind, ValueType>([
  [Kind.StringKeyword, "string"],
  [Kind.NumberKeyword, "number"],
  [Kind.BooleanKeyword, "boolean"],
  [Kind.ObjectKeyword, "object"],
  [Kind.TypeLiteral, "object"],
  [Kind.TupleType, "list"],
]);

function lowerName(source: Source, name: ts.EntityName): Expression {
  const span = source.span(name);
  return ts.isIdentifier(name) ? named(name.text, span) : member(lowerName(source, name.left), name.right.text, span);
}

function listOf(source: Source, item: ts.TypeNode | undefined): ValueType {
  return item && /\b(Base|AI|Human|System|Tool)Message(Like)?\b/.test(item.getText(source.tree)) ? "messages" : "list";
}

function isMissing(node: ts.TypeNode): boolean {
  return node.kind === Kind.UndefinedKeyword || (ts.isLiteralTypeNode(node) && node.literal.kind === Kind.NullKeyword);
}

export function lowerType(source: Source, node: ts.TypeNode, depth = 0): Hint {
  const hint: Hint = { kind: "hint", ...source.span(node), type: KEYWORDS.get(node.kind) ?? "other" };
  const lower = (part: ts.TypeNode) => lowerType(source, part, depth + 1);
  if (depth > MAX_TYPE_DEPTH) return hint;
  if (ts.isParenthesizedTypeNode(node) || (ts.isTypeOperatorNode(node) && node.operator === Kind.ReadonlyKeyword))
    return lower(node.type);
  if (ts.isArrayTypeNode(node)) return { ...hint, type: listOf(source, node.elementType) };
  if (ts.isTupleTypeNode(node) && !node.getText(source.tree).includes("...")) return { ...hint, collection: "fixed" };
  if (ts.isTypeQueryNode(node)) return { ...hint, constants: [lowerName(source, node.exprName)] };
  if (ts.isLiteralTypeNode(node) && ts.isStringLiteralLike(node.literal)) {
    return { ...hint, type: "string", constants: [literal(node.literal.text, hint)] };
  }
  if (ts.isUnionTypeNode(node)) {
    const [first = hint, ...others] = node.types.filter((part) => !isMissing(part)).map(lower);
    if (others.length === 0) return first;
    const all = [first, ...others];
    const constants = all.every((part) => part.constants) ? all.flatMap((part) => part.constants ?? []) : undefined;
    return { ...hint, type: others.every(({ type }) => type === first.type) ? first.type : "other", constants };
  }
  if (!ts.isTypeReferenceNode(node)) return hint;
  const name = ts.isIdentifier(node.typeName) ? node.typeName.text : "";
  const [argument] = node.typeArguments ?? [];
  if (name === "Array" || name === "ReadonlyArray") return { ...hint, type: listOf(source, argument) };
  if (name === "Record" || name === "Partial") return { ...hint, type: "object" };
  if (name === "Promise" && argument) return lower(argument);
  if (name === "Set" || name === "ReadonlySet") hint.collection = "set";
  const alias = source.aliases.get(name);
  return alias ? lower(alias) : { ...hint, reference: lowerName(source, node.typeName) };
}
