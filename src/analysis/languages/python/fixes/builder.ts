import type { TextEdit } from "../../../model/finding";
import type { Edge, Span } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { child, type Node } from "../lowering/tree";
import { nodeName } from "./imports";
import { enclosing, isIdentifierName, type MethodCall, type Source, type Subscript, unwrap } from "./source";

/** The `Literal[…]` that `node` is an item of. */
function literalAround(source: Source, node: Node): Subscript | undefined {
  const form = source.subscript(enclosing(node.parent, /^(generic_type|subscript)$/));
  return form?.head === "Literal" ? form : undefined;
}

export function rename(source: Source, { name: { span, literal, text }, to }: IntentOf<"rename">): TextEdit[] {
  const node = source.at(literal ?? span);
  if (source.stringValue(node) === text) {
    // A type checker allows no variable in `Literal`.
    const [name, imports] = literalAround(source, node)
      ? [source.string(to, node), []]
      : nodeName(source, to, node.start, node);
    return [...imports, source.replace(node, name)];
  }
  const isLabel = node.field === "attribute" || (node.field === "name" && node.parent?.type === "keyword_argument");
  expected(isLabel && source.nameOf(node) === text && isIdentifierName(to));
  return [source.replace(node, to)];
}

/** The statement that consists of this call alone, on a builder held in a variable. */
function ownStatement({ call, receiver }: MethodCall): Node | undefined {
  return unwrap(receiver).type !== "call" && call.parent?.type === "expression_statement" ? call.parent : undefined;
}

/** The text of an argument that is a variable, as in a call that a loop repeats. */
function variable(source: Source, argument: Node | undefined): string {
  return source.textOf(expected(argument && /^(identifier|attribute|subscript)$/.test(argument.type) && argument));
}

function skipInLoop(source: Source, statement: Node, { list }: MethodCall, { from }: Edge): TextEdit {
  const test = `${variable(source, source.argument(list, "start_key", 0))} != ${source.string(expected(from[0]).text)}`;
  return source.insert(statement.start, `if ${test}:${source.breakInside(statement)}`);
}

/** Ends the sequence before the edge's target, and begins another there. */
function splitSequence(source: Source, { call, to }: Edge): TextEdit[] {
  const list = expected(source.argument(source.call(call, "add_sequence").list, "nodes", 0));
  const index = list.children.findIndex(({ start, end }) => start <= to.span.start && to.span.end <= end);
  const last = expected(list.type === "list" && list.children[index - 1]);
  const comma = expected(/^\s*,[ \t]*/.exec(source.text.slice(last.end))?.[0]);
  const gap = source.breakBefore(list.end - 1);
  return [source.edit(last.end, last.end + comma.length, `${gap ? `,${gap}` : ""}]).add_sequence([`)];
}

export function removeEdge(source: Source, { edge, shared }: IntentOf<"remove-edge">): TextEdit[] {
  if (/^add_?sequence/i.test(source.text.slice(edge.call.start, edge.call.end))) return splitSequence(source, edge);
  const link = source.call(edge.call, "add_edge", "set_entry_point", "set_finish_point");
  const statement = ownStatement(link);
  if (shared) return [skipInLoop(source, expected(statement), link, edge)];
  if (statement) return [source.removeStatement(statement)];
  const { call, receiver, dot } = link;
  const hasComment = source.text.slice(receiver.end, dot).includes("#") || source.pastComment(call.end) > call.end;
  return [hasComment ? source.remove(dot, call.end) : source.edit(receiver.end, call.end, "")];
}

export function splitJoin(source: Source, { edge }: IntentOf<"split-join">): TextEdit[] {
  const link = source.call(edge.call, "add_edge");
  const { type, children } = unwrap(expected(source.argument(link.list, "start_key", 0)));
  const isWritten =
    /^(list|tuple)$/.test(type) &&
    children.length === edge.from.length &&
    children.every((item) => !source.textOf(item).startsWith("*"));
  const sources = isWritten
    ? children.map((item) => source.textOf(item))
    : edge.from.map(({ text }) => source.string(text));
  const to = source.textOf(expected(source.argument(link.list, "end_key", 1)));
  const statement = ownStatement(link);
  const newLine = statement && source.breakBefore(statement.start);
  const isContinued = source.text.slice(link.receiver.end, link.dot).includes("\\");
  const gap = newLine
    ? newLine + source.textOf(link.receiver)
    : (isContinued ? " \\" : "") + (source.breakBefore(link.dot) ?? "");
  return [source.edit(link.dot, link.call.end, sources.map((from) => `.add_edge(${from}, ${to})`).join(gap))];
}

export function addRoute(
  source: Source,
  { router, node }: IntentOf<"add-route">,
  open: (span: Span) => Source,
): TextEdit[] {
  const { method, list } = source.call(router.call, "add_conditional_edges", "set_conditional_entry_point");
  const given = source.argument(list, "path_map", method === "add_conditional_edges" ? 2 : 1);
  if (!given) {
    const { span } = expected(router.pathMap?.[0]).label;
    const home = open(span);
    const label = home.at(span);
    const literal = literalAround(home, label) ?? home.subscript(home.resolve(label));
    return home.append(expected(literal?.head === "Literal" && literal).list, [home.string(node)]);
  }
  const map = source.resolve(given);
  const [name, imports] = nodeName(source, node, map.start);
  expected(map.type === "list" || map.type === "dictionary");
  const entry = map.type === "list" ? name : `${name}: ${name}`;
  // A variable's other uses may be in graphs with other nodes.
  const isShared = given.type === "identifier" && source.uses(source.nameOf(given), source.root).length > 2;
  if (!isShared) return [...imports, ...source.append(map, [entry])];
  const variable = source.textOf(given);
  return [
    ...imports,
    source.replace(given, map.type === "list" ? `[*${variable}, ${entry}]` : `{**${variable}, ${entry}}`),
  ];
}

export function defer(source: Source, { node, shared }: IntentOf<"defer">): TextEdit[] {
  const { list } = source.call(node.call, "add_node");
  const old = source.argument(list, "defer");
  if (old) return [source.replace(expected(!shared && old), "True")];
  const value = shared
    ? `${variable(source, list.children[1] && source.argument(list, "node", 0))} == ${source.string(node.name.text)}`
    : "True";
  return source.append(list, [`defer=${value}`]);
}

/** Lists `target` in the `Command[Literal[…]]` that annotates the function around `node`, if one does. */
export function declareDestination(source: Source, node: Node, target: string): TextEdit[] {
  const returns = child(enclosing(node, /^(function_definition|lambda)$/), "return_type");
  const command = source.subscript(returns && unwrap(returns));
  const literal =
    command?.head === "Command" ? source.subscript(command.items[0] && unwrap(command.items[0])) : undefined;
  const names =
    literal?.head === "Literal" ? literal.items.map((item) => source.stringValue(unwrap(item))) : [undefined];
  return literal && !names.includes(undefined) && !names.includes(target)
    ? source.append(literal.list, [source.string(target)])
    : [];
}
