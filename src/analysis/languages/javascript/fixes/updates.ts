import { ts } from "ts-morph";
import type { TextEdit } from "../../../model/finding";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { imported } from "./imports";
import { descendants, type Source, unwrap } from "./source";

export function isBinary(node: ts.Node, ...operators: string[]): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && operators.includes(node.operatorToken.getText());
}

export function isMethodCall(
  node: ts.Node,
  method: string,
): node is ts.CallExpression & { expression: ts.PropertyAccessExpression } {
  return (
    ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) && node.expression.name.text === method
  );
}

export function isMember(node: ts.Node, key: string): node is ts.PropertyAccessExpression | ts.ElementAccessExpression {
  if (ts.isPropertyAccessExpression(node)) return node.name.text === key;
  return (
    ts.isElementAccessExpression(node) &&
    ts.isStringLiteralLike(node.argumentExpression) &&
    node.argumentExpression.text === key
  );
}

/** Whether the expression is the key's old value: `state.key`, a variable taken from it, or either with a fallback. */
export function isOld(source: Source, expression: ts.Expression, key: string): boolean {
  const node = source.resolve(expression);
  if (isBinary(node, "??", "||")) return isOld(source, node.left, key);
  return ts.isIdentifier(node)
    ? node.text === key
    : isMember(node, key) && /^[\w$]+$/.test(node.expression.getText()) && isParameter(node.expression);
}

export function isParameter(name: ts.Node): boolean {
  return Boolean(
    ts.findAncestor(
      name,
      (node) => ts.isFunctionLike(node) && node.parameters.some((p) => p.name.getText() === name.getText()),
    ),
  );
}

/** The arguments of `concat` as one list. */
function concatenated([first, ...rest]: readonly ts.Expression[]): string {
  const items = [expected(first), ...rest];
  if (rest.length === 0 && ts.isArrayLiteralExpression(first!)) return first.getText();
  const isSingle = (item: ts.Node): boolean =>
    ts.isLiteralExpression(item) ||
    ts.isTemplateExpression(item) ||
    ts.isObjectLiteralExpression(item) ||
    ts.isNewExpression(item);
  return `[${items.map((item) => item.getText()).join(", ")}]${items.every(isSingle) ? "" : ".flat()"}`;
}

function withoutOld(
  source: Source,
  value: ts.Expression,
  key: string,
): { old: ts.Expression; edit: TextEdit } | undefined {
  if (ts.isArrayLiteralExpression(value)) {
    // New items before the old ones are a deliberate order, which appending cannot give.
    const [first] = value.elements;
    return first && ts.isSpreadElement(first) && isOld(source, first.expression, key)
      ? { old: first.expression, edit: source.removeItem(first) }
      : undefined;
  }
  if (isMethodCall(value, "concat") && isOld(source, value.expression.expression, key)) {
    return { old: value.expression.expression, edit: source.replace(value, concatenated(value.arguments)) };
  }
  if (!isBinary(value, "+", "-")) return undefined;
  const { left, operatorToken, right } = value;
  if (!isOld(source, left, key)) {
    const flipped = operatorToken.getText() === "+" && ts.isNumericLiteral(left) && isOld(source, right, key);
    return flipped
      ? { old: right, edit: source.replace(value, left.getText()) }
      : withoutOld(source, unwrap(left), key);
  }
  return {
    old: left,
    edit: source.edit(left.getStart(), right.getStart(), operatorToken.getText() === "-" ? "-" : ""),
  };
}

export function onlyNewItems(source: Source, { write }: IntentOf<"only-new-items">): TextEdit[] {
  const { key, value: span, origin } = write;
  const node = source.at(span);
  const written = expected(ts.isExpression(node) && node);
  if (origin === "same") return [source.removeItem(expected(ts.findAncestor(written, ts.isObjectLiteralElementLike)))];
  const value = source.resolve(written);
  const { old, edit } = expected(withoutOld(source, value, key.text));
  if (value === unwrap(written)) return [edit];

  const name = written.getText();
  const scope = ts.findAncestor(value, ts.isFunctionLike) ?? source.tree;
  const isUse = ({ parent, text, pos }: ts.Identifier): boolean =>
    text === name &&
    !((ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name.pos === pos);
  if (descendants(scope, ts.isIdentifier).filter(isUse).length === 2) return [edit];
  // The whole list is needed elsewhere, perhaps as the prompt.
  expected(!ts.isBinaryExpression(value));
  const tail = `${name}.slice(${old.getText()}.length)`;
  return [source.replace(written, ts.isShorthandPropertyAssignment(written.parent) ? `${name}: ${tail}` : tail)];
}

export function overwrite(source: Source, { write }: IntentOf<"overwrite">): TextEdit[] {
  const value = source.at(write.value);
  const [Overwrite, imports] = imported(source, "Overwrite");
  const isShorthand = ts.isShorthandPropertyAssignment(value.parent);
  expected(isShorthand || ts.isPropertyAssignment(value.parent));
  const opening = `${isShorthand ? `${value.getText()}: ` : ""}new ${Overwrite}(`;
  return [...imports, source.insert(value.getStart(), opening), source.insert(value.end, ")")];
}
