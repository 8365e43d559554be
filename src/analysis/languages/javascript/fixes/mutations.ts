// Turns changes to the state into the update that a node returns.
import type { TextEdit } from "../../../model/finding";
import { ts } from "ts-morph";
import type { Mutation } from "../../../model/graph";
import { expected, UnsupportedSource } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { contains } from "../../../model/span";
import { commandOptions, replaceReturned, returned } from "./returns";
import { descendants, isIdentifierName, property, Source, unwrap } from "./source";
import { isBinary, isMember, isMethodCall, isOld, isParameter } from "./updates";

/** The value to return for `key` that has the same effect as `statement`. */
function asValue(statement: ts.ExpressionStatement, key: string, accumulates: boolean): string | undefined {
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
  update: ts.Node,
  accumulates: boolean,
): [string, TextEdit] | undefined {
  const [{ key, span }] = changes as [Mutation];
  const statement = span.file === source.file ? ts.findAncestor(source.at(span), ts.isExpressionStatement) : undefined;
  const exit = ts.findAncestor(update, ts.isReturnStatement);
  if (changes.length > 1 || !statement || statement.parent !== exit?.parent) return undefined;
  const state = expected(statement.expression.getFirstToken()).getText();
  const usesKey = (use: ts.Identifier): boolean =>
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
  { outcome, mutations, accumulating }: IntentOf<"return-changes">,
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
    if (!move && (!whole || accumulating.includes(key))) throw new UnsupportedSource();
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

export function collectChanges(source: Source, { node, accumulating }: IntentOf<"collect-changes">): TextEdit[] {
  const owner = source.at(node.span);
  const body = expected(
    ts.isFunctionLike(owner) && "body" in owner && owner.body && ts.isBlock(owner.body) && owner.body,
  );
  const state = expected(ts.isFunctionLike(owner) && owner.parameters[0]).name.getText();
  const names = descendants(body, ts.isIdentifier);
  const changes = expected(["changes", "update"].find((name) => names.every(({ text }) => text !== name)));
  const isOwn = (inner: ts.Node) =>
    ts.findAncestor(inner.parent, (each) => ts.isFunctionLike(each) || ts.isIterationStatement(each, false)) === owner;
  const statements = node.mutations.map(({ key, span }) => {
    const statement = expected(contains(node.span, span) && ts.findAncestor(source.at(span), ts.isExpressionStatement));
    return { key, statement: expected(isOwn(statement) && statement) };
  });
  const edits = statements.map(({ key, statement }) => {
    const isOverwritten = ({ parent }: ts.Node) =>
      isBinary(parent.parent, "=") && parent.parent.left === parent && !accumulating.includes(key);
    const needsChange = (use: ts.Identifier) =>
      use.text === state &&
      use.pos >= statement.end &&
      (isMember(use.parent, key) ? !isOverwritten(use) : !ts.isPropertyAccessExpression(use.parent));
    const value = expected(!names.some(needsChange) && asValue(statement, key, accumulating.includes(key)));
    return source.replace(
      statement.expression,
      `${changes}${isIdentifierName(key) ? `.${key}` : `[${source.key(key)}]`} = ${value}`,
    );
  });
  const first = expected(body.statements.find(({ end }) => statements.some(({ statement }) => statement.end <= end)));
  const type = source.isTyped ? `: Partial<typeof ${state}>` : "";
  edits.push(
    source.insert(
      first.getStart(),
      `const ${changes}${type} = {}${source.semicolon}${source.breakBefore(first.getStart()) ?? " "}`,
    ),
  );
  for (const outcome of node.outcomes.filter(({ span }) => span.start >= first.pos || !contains(node.span, span))) {
    expected(contains(node.span, outcome.span) && !outcome.command);
    if (outcome.span.start >= body.end - 1) {
      const last = expected(body.statements.at(-1));
      edits.push(
        source.insert(last.end, `${expected(source.breakBefore(last.getStart()))}return ${changes}${source.semicolon}`),
      );
      continue;
    }
    const update = returned(source, outcome);
    const [field] = expected(ts.isObjectLiteralExpression(update) && update).properties;
    edits.push(
      field
        ? source.insert(field.getStart(), `...${changes},${source.breakBefore(field.getStart()) ?? " "}`)
        : source.replace(update, changes),
    );
  }
  return edits;
}
