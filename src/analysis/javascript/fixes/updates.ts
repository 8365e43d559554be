import type { ts as TS } from "ts-morph";
import type { TextEdit } from "../../finding";
import type { Mutation, Write } from "../../model";
import { expected, Unmendable } from "../../rules/editing";
import type { Mend } from "../../rules/mend";
import { commandOptions, replaceReturned, returned } from "./returns";
import { descendants, property, type Source, ts, unwrap } from "./source";

function isBinary(node: TS.Node, ...operators: string[]): node is TS.BinaryExpression {
  return ts.isBinaryExpression(node) && operators.includes(node.operatorToken.getText());
}

function isMethodCall(
  node: TS.Node,
  method: string,
): node is TS.CallExpression & { expression: TS.PropertyAccessExpression } {
  return (
    ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) && node.expression.name.text === method
  );
}

function isMember(node: TS.Node, key: string): node is TS.PropertyAccessExpression | TS.ElementAccessExpression {
  if (ts.isPropertyAccessExpression(node)) return node.name.text === key;
  return (
    ts.isElementAccessExpression(node) &&
    ts.isStringLiteralLike(node.argumentExpression) &&
    node.argumentExpression.text === key
  );
}

/** Whether the expression is the key's old value: `state.key`, a variable taken from it, or either with a fallback. */
function isOld(source: Source, expression: TS.Expression, key: string): boolean {
  const node = source.resolve(expression);
  if (isBinary(node, "??", "||")) return isOld(source, node.left, key);
  return ts.isIdentifier(node)
    ? node.text === key
    : isMember(node, key) && /^[\w$]+$/.test(node.expression.getText()) && isParameter(node.expression);
}

function isParameter(name: TS.Node): boolean {
  return Boolean(
    ts.findAncestor(
      name,
      (node) => ts.isFunctionLike(node) && node.parameters.some((p) => p.name.getText() === name.getText()),
    ),
  );
}

/** The arguments of `concat` as one list. */
function concatenated([first, ...rest]: readonly TS.Expression[]): string {
  const items = [expected(first), ...rest];
  if (rest.length === 0 && ts.isArrayLiteralExpression(first!)) return first.getText();
  const isSingle = (item: TS.Node): boolean =>
    ts.isLiteralExpression(item) ||
    ts.isTemplateExpression(item) ||
    ts.isObjectLiteralExpression(item) ||
    ts.isNewExpression(item);
  return `[${items.map((item) => item.getText()).join(", ")}]${items.every(isSingle) ? "" : ".flat()"}`;
}

function withoutOld(
  source: Source,
  value: TS.Expression,
  key: string,
): { old: TS.Expression; edit: TextEdit } | undefined {
  if (ts.isArrayLiteralExpression(value)) {
    // With items before the old ones, the order is meant, and appending cannot give it.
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

export function onlyNewItems(source: Source, { key, value: span, origin }: Write): TextEdit[] {
  const node = source.at(span);
  const written = expected(ts.isExpression(node) && node);
  if (origin === "same") return [source.removeItem(expected(ts.findAncestor(written, ts.isObjectLiteralElementLike)))];
  const value = source.resolve(written);
  const { old, edit } = expected(withoutOld(source, value, key.text));
  if (value === unwrap(written)) return [edit];

  const name = written.getText();
  const scope = ts.findAncestor(value, ts.isFunctionLike) ?? source.tree;
  const isUse = ({ parent, text, pos }: TS.Identifier): boolean =>
    text === name &&
    !((ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name.pos === pos);
  if (descendants(scope, ts.isIdentifier).filter(isUse).length === 2) return [edit];
  // The whole list is needed elsewhere, perhaps as the prompt.
  expected(!ts.isBinaryExpression(value));
  const tail = `${name}.slice(${old.getText()}.length)`;
  return [source.replace(written, ts.isShorthandPropertyAssignment(written.parent) ? `${name}: ${tail}` : tail)];
}

/** What an update must hold to do what `statement` does to the key. */
function asValue(statement: TS.ExpressionStatement, key: string, accumulates: boolean): string | undefined {
  const change = statement.expression;
  if (isMethodCall(change, "push") && isMember(change.expression.expression, key)) {
    const old = accumulates ? [] : [`...${change.expression.expression.getText()}`];
    return `[${[...old, ...change.arguments.map((item) => item.getText())].join(", ")}]`;
  }
  const [target, amount] = isBinary(change, "+=")
    ? [change.left, change.right.getText()]
    : ts.isPostfixUnaryExpression(change) && change.operator === ts.SyntaxKind.PlusPlusToken
      ? [change.operand, "1"]
      : [];
  if (target && isMember(target, key)) {
    return accumulates ? amount : `${target.getText()} + ${/^[\w.$"']+$/.test(amount!) ? amount : `(${amount})`}`;
  }
  return isBinary(change, "=") && isMember(change.left, key) && !accumulates ? change.right.getText() : undefined;
}

/** Moves the only change of a key into the return that follows it, unless the code between uses the key. */
function moved(
  source: Source,
  changes: Mutation[],
  update: TS.Node,
  accumulates: boolean,
): [string, TextEdit] | undefined {
  const [{ key, span }] = changes as [Mutation];
  const statement = span.file === source.file ? ts.findAncestor(source.at(span), ts.isExpressionStatement) : undefined;
  const exit = ts.findAncestor(update, ts.isReturnStatement);
  if (changes.length > 1 || !statement || statement.parent !== exit?.parent) return undefined;
  const state = expected(statement.expression.getFirstToken()).getText();
  const usesKey = (use: TS.Identifier): boolean =>
    use.text === state &&
    use.pos >= statement.end &&
    use.end <= exit.pos &&
    (isMember(use.parent, key) || !ts.isPropertyAccessExpression(use.parent));
  const leavesEarly = descendants(statement.parent, ts.isReturnStatement).some(
    (other) => other !== exit && other.pos >= statement.end,
  );
  const value = asValue(statement, key, accumulates);
  if (value === undefined || leavesEarly || descendants(statement.parent, ts.isIdentifier).some(usesKey))
    return undefined;
  return [value, source.removeStatement(statement)];
}

export function returnChanges(
  source: Source,
  { outcome, mutations, accumulating }: Extract<Mend, { kind: "return-changes" }>,
): TextEdit[] {
  const option = outcome.command && expected(property(commandOptions(source, outcome), "update"));
  const update = option
    ? unwrap(expected(ts.isPropertyAssignment(option) && option.initializer))
    : returned(source, outcome);
  const object = ts.isObjectLiteralExpression(update) ? update : undefined;
  const whole = outcome.writes.find(({ via }) => via === "whole-state")?.value;
  const spread = object?.properties.find(
    (item) => whole && ts.isSpreadAssignment(item) && item.pos <= whole.start && whole.end <= item.end,
  );
  const state = spread && ts.isSpreadAssignment(spread) ? spread.expression : update;
  expected(whole ? ts.isIdentifier(state) && isParameter(state) : object);

  const edits: TextEdit[] = [];
  const fields: string[] = [];
  for (const key of new Set(mutations.map(({ key }) => key))) {
    const changes = mutations.filter((mutation) => mutation.key === key);
    const old = object && property(object, key);
    const move = moved(source, changes, update, accumulating.includes(key));
    if (!move && (!whole || accumulating.includes(key))) throw new Unmendable();
    if (!move && old) continue;
    const field = `${source.key(key)}: ${move?.[0] ?? `${state.getText()}${source.key(key) === key ? `.${key}` : `[${source.key(key)}]`}`}`;
    if (move) edits.push(move[1]);
    if (!old) fields.push(field);
    else
      edits.push(
        source.replace(expected(ts.isPropertyAssignment(old) && isOld(source, old.initializer, key) && old), field),
      );
  }
  if (!object)
    return [...edits, replaceReturned(source, update, fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}")];
  if (!spread) return [...edits, ...source.append(object, fields)];
  const gap = `,${source.breakBefore(spread.getStart()) ?? " "}`;
  return [...edits, fields.length > 0 ? source.replace(spread, fields.join(gap)) : source.removeItem(spread)];
}
