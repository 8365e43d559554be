import type { TextEdit } from "../../finding";
import type { Mutation, Write } from "../../model";
import { expected } from "../../rules/editing";
import type { Mend } from "../../rules/mend";
import { child, descendants, type Node, SCOPES } from "../tree";
import { commandArguments, type Exit, exitOf, isNoUpdate, returnInstead } from "./returns";
import { enclosing, type Source, unwrap } from "./source";

function operatorOf(node: Node): string | undefined {
  return /^(binary_operator|boolean_operator|augmented_assignment)$/.test(node.type) ? node.tokens[0]?.type : undefined;
}

function isParameter(source: Source, node: Node): boolean {
  const list = node.type === "identifier" ? child(enclosing(node, SCOPES), "parameters") : undefined;
  return list !== undefined && source.uses(source.nameOf(node), list).length > 0;
}

/** The parameter and the key in `state["key"]`, `state.key` or `state.get("key")`. */
function accessOf(source: Source, node: Node | undefined): { state: Node; key: string } | undefined {
  const call = source.methodCall(node);
  const [state, second] = call ? [call.receiver, call.list.children[0]] : (node?.children ?? []);
  const isIndex = node?.type === "subscript" || call?.method === "get" || call?.method === "setdefault";
  const key = node?.type === "attribute" ? source.nameOf(second) : isIndex ? source.stringValue(second) : undefined;
  return state && key !== undefined && isParameter(source, state) ? { state, key } : undefined;
}

/** What a copy is made of: `list(x)`, `x.copy()` or `x[:]`. */
function copied(source: Source, node: Node): Node | undefined {
  const [first, second] = node.children;
  if (node.type === "subscript") return source.textOf(second) === ":" ? first : undefined;
  if (source.methodCall(node)?.method === "copy") return source.methodCall(node)?.receiver;
  return node.type === "call" && source.textOf(first) === "list" ? second?.children[0] : undefined;
}

/** The read of the key's old value, where the expression is that, a variable taken from it or a copy of it. */
function oldValue(source: Source, expression: Node | undefined, key: string, depth = 0): Node | undefined {
  if (!expression || depth > 4) return undefined;
  const node = source.resolve(expression);
  if (accessOf(source, node)?.key === key) return node;
  if (operatorOf(node) === "or") return oldValue(source, node.children[0], key, depth + 1) && node;
  return oldValue(source, copied(source, node), key, depth + 1);
}

function withoutOld(source: Source, value: Node, key: string): { old: Node; edit: TextEdit } | undefined {
  const [left, right] = value.children;
  if (value.type === "list") {
    // With items before the old ones, the order is meant, and appending cannot give it.
    const old = left?.type === "list_splat" ? oldValue(source, left.children[0], key) : undefined;
    return old && { old, edit: source.removeItem(left!) };
  }
  const operator = operatorOf(value);
  if (!left || !right || (operator !== "+" && operator !== "-")) return undefined;
  const old = oldValue(source, left, key);
  if (old) return { old, edit: source.edit(left.start, right.start, operator === "-" ? "-" : "") };
  const flipped = operator === "+" && /^(integer|float)$/.test(left.type) ? oldValue(source, right, key) : undefined;
  return flipped
    ? { old: flipped, edit: source.replace(value, source.textOf(left)) }
    : withoutOld(source, unwrap(left), key);
}

/** Whether a use of a list's name leaves the items that it starts with as they are. */
function keepsStart(source: Source, { parent, field }: Node): boolean {
  if (parent?.type === "subscript") return parent.field !== "left" && parent.parent?.type !== "delete_statement";
  if (parent?.type === "augmented_assignment" && field === "left") return operatorOf(parent) === "+=";
  return parent?.type !== "attribute" || /^(append|extend|copy|count|index)$/.test(source.nameOf(parent.children[1]));
}

export function onlyNewItems(source: Source, { key, value: span, origin }: Write): TextEdit[] {
  const written = source.at(span);
  if (origin === "same") {
    const entry = expected(written.parent);
    if (entry.type === "assignment") return [source.removeStatement(expected(entry.parent))];
    return [source.removeItem(expected(/^(pair|keyword_argument)$/.test(entry.type) && entry))];
  }
  const value = source.resolve(written);
  const found = withoutOld(source, value, key.text);
  if (value === unwrap(written)) return [expected(found).edit];
  const uses = source.uses(source.nameOf(written), enclosing(value, SCOPES) ?? source.root);
  if (found && uses.length === 2) return [found.edit];
  // The whole list is needed elsewhere, perhaps as the prompt.
  const isList = value.type === "list" || value.children.some(({ type }) => type.startsWith("list"));
  const old = expected(found ? isList && found.old : oldValue(source, copied(source, value), key.text));
  expected(uses.every((use) => keepsStart(source, use)));
  return [source.insert(written.end, `[len(${source.textOf(old)}):]`)];
}

/** What an update must hold to do what `change` does to the key. */
function asValue(source: Source, change: Node, key: string, accumulates: boolean): string | undefined {
  const call = source.methodCall(change);
  const target = call?.receiver ?? child(change, "left");
  const given = call ? call.list.children[0] : child(change, "right");
  if (!given || accessOf(source, target)?.key !== key) return undefined;
  const old = source.textOf(target).replace(".setdefault(", ".get(");
  const text = source.textOf(given);
  if (call?.method === "append") return accumulates ? `[${text}]` : `[*${old}, ${text}]`;
  const operand =
    /_(operator|expression)$|^lambda$/.test(given.type) && given.type !== "parenthesized_expression"
      ? `(${text})`
      : text;
  if (call?.method === "extend")
    return accumulates ? (given.type.startsWith("list") ? text : `list(${text})`) : `[*${old}, *${operand}]`;
  if (operatorOf(change) === "+=") return accumulates ? text : `${old} + ${operand}`;
  if (change.type !== "assignment" || given.type === "expression_list") return undefined;
  if (!accumulates) return text;
  const edit = withoutOld(source, given, key)?.edit;
  return (
    edit && source.text.slice(given.start, edit.span.start) + edit.text + source.text.slice(edit.span.end, given.end)
  );
}

/** The only change of a key, as a value for the return that follows it, unless the code between needs the change. */
function movable(source: Source, changes: Mutation[], exit: Exit, accumulates: boolean, kept?: Node) {
  const [{ key, span }] = changes as [Mutation];
  const statement = span.file === source.file ? enclosing(source.at(span), /^expression_statement$/) : undefined;
  const block = exit.statement?.parent ?? exit.body;
  if (changes.some((other) => other.span.start !== span.start) || !statement || !block || statement.parent !== block)
    return undefined;
  const names = descendants(statement, /^identifier$/).map((node) => source.nameOf(node));
  const later = descendants(block, /^(identifier|return_statement)$/).filter(({ start }) => start >= statement.end);
  const needsChange = (node: Node): boolean => {
    if (node.type === "return_statement") return node !== exit.statement;
    if (node.field === "left" && /assignment$/.test(node.parent?.type ?? ""))
      return names.includes(source.nameOf(node));
    if (source.nameOf(node) !== names[0] || node === exit.value || node.parent?.type === "dictionary_splat")
      return false;
    const access = accessOf(source, node.parent?.field === "function" ? node.parent.parent : node.parent);
    return (!access || access.key === key) && !(kept && kept.start <= node.start && node.end <= kept.end);
  };
  const value = asValue(source, expected(statement.children[0]), key, accumulates);
  return value === undefined || later.some(needsChange) ? undefined : { value, statement };
}

export function returnChanges(
  source: Source,
  { outcome, mutations, accumulating }: Extract<Mend, { kind: "return-changes" }>,
): TextEdit[] {
  const exit = exitOf(source, outcome);
  if (outcome.command) exit.value = expected(source.argument(commandArguments(source, outcome), "update"));
  const dict = exit.value?.type === "dictionary" ? exit.value : undefined;
  const whole = outcome.writes.find(({ via }) => via === "whole-state")?.value;
  const spread = dict?.children.find(
    ({ type, start, end }) => type === "dictionary_splat" && whole && start <= whole.start && whole.end <= end,
  );
  const state = spread?.children[0] ?? exit.value;
  const isState = state !== undefined && isParameter(source, state);
  expected(isState || (!whole && (dict ?? isNoUpdate(source, exit.value))));

  const edits: TextEdit[] = [];
  const fields: string[] = [];
  const moved: Node[] = [];
  for (const key of new Set(mutations.map(({ key }) => key))) {
    const changes = mutations.filter((mutation) => mutation.key === key);
    const old = child(
      dict?.children.find((pair) => source.stringValue(child(pair, "key")) === key),
      "value",
    );
    const move = movable(source, changes, exit, accumulating.includes(key), old);
    expected(move ?? (isState && !accumulating.includes(key)));
    if (move) moved.push(move.statement);
    if (old && move) edits.push(source.replace(expected(oldValue(source, old, key) && old), move.value));
    if (!old) fields.push(`${source.string(key)}: ${move?.value ?? readOf(source, state!, changes)}`);
  }
  const update = `{${fields.join(", ")}}`;
  const last = moved.find((statement) => statement === exit.body?.children.at(-1));
  edits.push(...moved.filter((statement) => statement !== last).map((statement) => source.removeStatement(statement)));
  if (!dict) return [...edits, last ? source.replace(last, `return ${update}`) : returnInstead(source, exit, update)];
  if (!spread) return [...edits, ...source.append(dict, fields)];
  const gap = `,${source.breakBefore(spread.start) ?? " "}`;
  return [...edits, fields.length > 0 ? source.replace(spread, fields.join(gap)) : source.removeItem(spread)];
}

/** The key's value after changes that stay where they are. One that may not happen may leave the key unset. */
function readOf(source: Source, state: Node, [change]: Mutation[]): string {
  const { key, span } = expected(change);
  const name = source.textOf(state);
  const statement = span.file === source.file ? enclosing(source.at(span), /^expression_statement$/) : undefined;
  if (source.textOf(expected(statement)).startsWith(`${name}.${key}`)) return `${name}.${key}`;
  const isCertain = statement?.parent?.parent?.type === "function_definition";
  return isCertain ? `${name}[${source.string(key)}]` : `${name}.get(${source.string(key)})`;
}
