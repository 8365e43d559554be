import type { TextEdit } from "../../../model/finding";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { child, type Node, SCOPES } from "../lowering/tree";
import { imported } from "./imports";
import { enclosing, type Source, unwrap } from "./source";

export function operatorOf(node: Node): string | undefined {
  return /^(binary_operator|boolean_operator|augmented_assignment)$/.test(node.type) ? node.tokens[0]?.type : undefined;
}

export function isParameter(source: Source, node: Node): boolean {
  const list = node.type === "identifier" ? child(enclosing(node, SCOPES), "parameters") : undefined;
  return list !== undefined && source.uses(source.nameOf(node), list).length > 0;
}

/** The parameter and the key in `state["key"]`, `state.key` or `state.get("key")`. */
export function accessOf(source: Source, node: Node | undefined): { state: Node; key: string } | undefined {
  const call = source.methodCall(node);
  const [state, second] = call ? [call.receiver, call.list.children[0]] : (node?.children ?? []);
  const isIndex = node?.type === "subscript" || call?.method === "get" || call?.method === "setdefault";
  const key = node?.type === "attribute" ? source.nameOf(second) : isIndex ? source.stringValue(second) : undefined;
  return state && key !== undefined && isParameter(source, state) ? { state, key } : undefined;
}

/** The `x` of `list(x)`, `x.copy()` or `x[:]`. */
function copied(source: Source, node: Node): Node | undefined {
  const [first, second] = node.children;
  if (node.type === "subscript") return source.textOf(second) === ":" ? first : undefined;
  if (source.methodCall(node)?.method === "copy") return source.methodCall(node)?.receiver;
  return node.type === "call" && source.textOf(first) === "list" ? second?.children[0] : undefined;
}

/** The read of the key's old value, where the expression is that, a variable taken from it or a copy of it. */
export function oldValue(source: Source, expression: Node | undefined, key: string, depth = 0): Node | undefined {
  // Real code copies a list once or twice. The limit ends a circle such as `a = list(a)`.
  if (!expression || depth > 4) return undefined;
  const node = source.resolve(expression);
  if (accessOf(source, node)?.key === key) return node;
  if (operatorOf(node) === "or") return oldValue(source, node.children[0], key, depth + 1) && node;
  return oldValue(source, copied(source, node), key, depth + 1);
}

export function withoutOld(source: Source, value: Node, key: string): { old: Node; edit: TextEdit } | undefined {
  const [left, right] = value.children;
  if (value.type === "list") {
    // New items before the old ones are a deliberate order, which appending cannot give.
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

export function onlyNewItems(source: Source, { write }: IntentOf<"only-new-items">): TextEdit[] {
  const { key, value: span, origin } = write;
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

export function overwrite(source: Source, { write }: IntentOf<"overwrite">): TextEdit[] {
  const value = source.at(write.value);
  expected(/^(pair|keyword_argument)$/.test(value.parent?.type ?? ""));
  const [Overwrite, imports] = imported(source, "Overwrite", value.start);
  return [...imports, source.insert(value.start, `${Overwrite}(`), source.insert(value.end, ")")];
}
