import type { TextEdit } from "../../../model/finding";
import type { Outcome } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { child, type Node } from "../lowering/tree";
import { declareDestination } from "./builder";
import { imported, nodeName } from "./imports";
import { enclosing, type Source, unwrap } from "./source";

/** How an outcome leaves its function: with a `value`, by a bare `return`, or by running off the end of `body`. */
export interface Exit {
  value?: Node;
  statement?: Node;
  body?: Node;
}

export function exitOf(source: Source, { span }: Outcome): Exit {
  const node = source.at(span);
  const statement = enclosing(node, /^(return_statement|lambda|function_definition)$/);
  const isWhole = node.start === span.start && node.end === span.end;
  if (statement?.type === "function_definition" || (statement && !isWhole && span.end - span.start === 1)) {
    let definition: Node | undefined;
    for (let each: Node | undefined = node; each; each = each.parent) {
      if (each.type === "function_definition" && each.end === span.end) definition ??= each;
    }
    return { body: expected(child(definition, "body")) };
  }
  expected(statement && statement.type !== "function_definition" && node.type !== "lambda");
  const value = node === statement ? node.children[0] : node;
  return { value, statement: statement?.type === "return_statement" ? statement : undefined };
}

function returned(source: Source, outcome: Outcome): Node {
  return expected(exitOf(source, outcome).value);
}

export function isNoUpdate(source: Source, value: Node | undefined): boolean {
  return !value || /^(\{\s*\}|None)$/.test(source.textOf(value));
}

/** Makes `text` what is returned. */
export function returnInstead(source: Source, { value, statement, body }: Exit, text: string): TextEdit {
  if (value) return source.replace(value, text);
  return statement
    ? source.replace(statement, `return ${text}`)
    : source.insertAfter(expected(body?.children.at(-1)), `return ${text}`);
}

export function commandArguments(source: Source, { command }: Outcome): Node {
  return expected(child(source.at(expected(command).span), "arguments"));
}

export function addGoto(source: Source, { outcome, node: target }: IntentOf<"add-goto">): TextEdit[] {
  const { start } = (outcome.command ?? outcome).span;
  const [name, names] = nodeName(source, target, start);
  const edits = [...names, ...declareDestination(source, source.at({ start, end: start + 1 }), target)];
  if (outcome.command) {
    const list = commandArguments(source, outcome);
    expected(!source.argument(list, "goto"));
    return [...edits, ...source.append(list, [`goto=${name}`])];
  }
  const [Command, imports] = imported(source, "Command", start);
  const exit = exitOf(source, outcome);
  const update = isNoUpdate(source, exit.value) ? "" : `update=${source.textOf(exit.value)}, `;
  return [...edits, ...imports, returnInstead(source, exit, `${Command}(${update}goto=${name})`)];
}

export function returnGoto(source: Source, { outcome }: IntentOf<"return-goto">): TextEdit[] {
  const target = returned(source, outcome);
  const [Command, imports] = imported(source, "Command", target.start);
  return [...imports, source.replace(target, `${Command}(goto=${source.textOf(target)})`)];
}

export function returnMessages(source: Source, { outcome, key }: IntentOf<"return-messages">): TextEdit[] {
  const value = returned(source, outcome);
  const isBare = outcome.invalid?.kind === "message" || value.type === "expression_list";
  const text = source.textOf(value);
  return [source.replace(value, `{${source.string(key)}: ${isBare ? `[${text}]` : text}}`)];
}

export function unwrapCommand(source: Source, { outcome }: IntentOf<"unwrap-command">): TextEdit[] {
  const list = commandArguments(source, outcome);
  const call = expected(list.parent);
  const update = expected(list.children.length === 1 && source.argument(list, "update"));
  // In a list, or as a list of pairs, an update needs its Command.
  expected(!/^(list|tuple)/.test(unwrap(update).type) && !/^(list|tuple)/.test(call.parent?.type ?? ""));
  const text = source.textOf(update);
  const [inner, outer] = [update.parent, enclosing(call, /_statement$/)].map(
    (node) => node && source.breakBefore(node.start),
  );
  const shifted = inner && outer && !/"""|'''/.test(text) ? text.replaceAll(inner, outer) : text;
  const spansLines = text.includes("\n") && !/^(dictionary|call)/.test(update.type);
  return [source.replace(call, spansLines ? `(${shifted})` : shifted)];
}
