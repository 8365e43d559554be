import { ts } from "ts-morph";
import type { TextEdit } from "../../../model/finding";
import type { Outcome } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { nodeName } from "./builder";
import { imported } from "./imports";
import { property, type Source, unwrap } from "./source";

export function returned(source: Source, { span }: Outcome): ts.Expression {
  const node = source.at(span);
  const value = unwrap(expected(ts.isReturnStatement(node) ? node.expression : ts.isExpression(node) && node));
  return expected(!ts.isFunctionLike(value) && !ts.isConditionalExpression(value) && value);
}

/** Replaces a returned expression. As the body of an arrow function, an object needs parentheses and nothing else does. */
export function replaceReturned(source: Source, node: ts.Expression, text: string): TextEdit {
  const { parent } = node;
  if (ts.isParenthesizedExpression(parent) && ts.isArrowFunction(parent.parent) && !text.startsWith("{"))
    return source.replace(parent, text);
  const isBody = ts.findAncestor(node, ts.isArrowFunction)?.body.getStart() === node.getStart();
  return source.replace(node, isBody && text.startsWith("{") ? `(${text})` : text);
}

export function commandOptions(source: Source, { command }: Outcome): ts.ObjectLiteralExpression {
  const node = source.at(expected(command).span);
  const options = expected(ts.isNewExpression(node) && node.arguments?.[0]);
  return expected(ts.isObjectLiteralExpression(options) && options);
}

export function addGoto(source: Source, { outcome, node: target }: IntentOf<"add-goto">): TextEdit[] {
  const goto = `goto: ${nodeName(source, target)[0]}`;
  if (outcome.command) return source.append(commandOptions(source, outcome), [goto]);
  const [Command, imports] = imported(source, "Command");
  const bare = `new ${Command}({ ${goto} })`;
  const node = source.at(outcome.span);
  if (ts.isReturnStatement(node) && !node.expression)
    return [...imports, source.insert(node.getStart() + "return".length, ` ${bare}`)];

  const body = ts.isFunctionLike(node) && "body" in node ? node.body : node;
  if (body && ts.isBlock(body)) {
    const last = expected(body.statements.at(-1));
    const gap = expected(source.breakBefore(last.getStart()));
    const end = last.end + (/^[ \t]*\/\/.*/.exec(source.text.slice(last.end))?.[0].length ?? 0);
    return [...imports, source.insert(end, `${gap}return ${bare}${source.semicolon}`)];
  }
  const update = returned(source, outcome);
  const isEmpty = /^(\{\s*\}|undefined|null)$/.test(update.getText());
  return [
    ...imports,
    replaceReturned(source, update, isEmpty ? bare : `new ${Command}({ update: ${update.getText()}, ${goto} })`),
  ];
}

export function returnGoto(source: Source, { outcome }: IntentOf<"return-goto">): TextEdit[] {
  const target = returned(source, outcome);
  const [Command, imports] = imported(source, "Command");
  return [...imports, source.replace(target, `new ${Command}({ goto: ${target.getText()} })`)];
}

export function returnMessages(source: Source, { outcome, key }: IntentOf<"return-messages">): TextEdit[] {
  const value = returned(source, outcome);
  const list = outcome.invalid?.kind === "message" ? `[${value.getText()}]` : value.getText();
  return [replaceReturned(source, value, list === key ? `{ ${key} }` : `{ ${source.key(key)}: ${list} }`)];
}

export function unwrapCommand(source: Source, { outcome }: IntentOf<"unwrap-command">): TextEdit[] {
  const options = commandOptions(source, outcome);
  const update = expected(options.properties.length === 1 && property(options, "update"));
  const value = ts.isPropertyAssignment(update) ? update.initializer : update;
  // In a list, or as a list of pairs, an update needs its Command.
  expected(!ts.isArrayLiteralExpression(value) && !ts.isArrayLiteralExpression(options.parent.parent));
  const [inner, outer] = [value.parent, ts.findAncestor(options, ts.isStatement)!].map((node) =>
    source.breakBefore(node.getStart()),
  );
  const text = inner && outer ? value.getText().replaceAll(inner, outer) : value.getText();
  return [replaceReturned(source, options.parent as ts.NewExpression, text.includes("`") ? value.getText() : text)];
}
