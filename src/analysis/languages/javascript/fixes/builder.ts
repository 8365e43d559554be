import { ts } from "ts-morph";
import type { TextEdit } from "../../../model/finding";
import { type Edge, END, type GraphNode } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { imported } from "./imports";
import { descendants, isIdentifierName, property, type Source, unwrap } from "./source";

/** A node's name as an expression, with the import that END needs. */
export function nodeName(source: Source, name: string): [string, TextEdit[]] {
  return name === END ? imported(source, "END") : [source.string(name), []];
}

export function rename(source: Source, { name: { span, literal, text }, to }: IntentOf<"rename">): TextEdit[] {
  const node = source.at(literal ?? span);
  const { parent } = node;
  if (ts.isStringLiteralLike(node) && node.text === text) {
    if (!/^__(start|end)__$/.test(to)) return [source.replace(node, source.string(to, node.getText()[0]))];
    const [constant, imports] = imported(source, to === END ? "END" : "START");
    return [
      ...imports,
      source.replace(node, ts.isPropertyAssignment(parent) && parent.name === node ? `[${constant}]` : constant),
    ];
  }
  expected(ts.isIdentifier(node) && node.text === text);
  if (ts.isShorthandPropertyAssignment(parent)) return [source.insert(node.getStart(), `${source.key(to)}: `)];
  if (ts.isBindingElement(parent))
    return [
      parent.propertyName
        ? source.replace(node, source.key(to))
        : source.insert(node.getStart(), `${source.key(to)}: `),
    ];
  if (ts.isPropertyAssignment(parent) && parent.name === node) return [source.replace(node, source.key(to))];
  expected(ts.isPropertyAccessExpression(parent) && parent.name === node && isIdentifierName(to));
  return [source.replace(node, to)];
}

/** The statement that consists of this call alone, on a builder held in a variable. */
function ownStatement(call: ReturnType<Source["call"]>): ts.ExpressionStatement | undefined {
  const receiver = unwrap(call.expression.expression);
  const chained = ts.isCallExpression(receiver) || ts.isNewExpression(receiver);
  return !chained && ts.isExpressionStatement(call.parent) ? call.parent : undefined;
}

function dotOf({ expression }: ReturnType<Source["call"]>): number {
  return expression.getChildAt(1).getStart();
}

/** The text of an argument that is a variable, as in a call that a loop repeats. */
function variableAt(call: ts.CallExpression, index: number): string {
  const argument = unwrap(expected(call.arguments[index]));
  return expected((ts.isIdentifier(argument) || ts.isPropertyAccessExpression(argument)) && argument).getText();
}

function skipInLoop(source: Source, statement: ts.Statement, call: ts.CallExpression, { from }: Edge): TextEdit {
  expected(!ts.isIfStatement(statement.parent));
  return source.insert(
    statement.getStart(),
    `if (${variableAt(call, 0)} !== ${source.string(expected(from[0]).text)}) `,
  );
}

function tupleOf(list: ts.ArrayLiteralExpression, node: string): ts.ArrayLiteralExpression | undefined {
  return list.elements
    .filter(ts.isArrayLiteralExpression)
    .find(({ elements: [name] }) => name && ts.isStringLiteralLike(name) && name.text === node);
}

/** Ends the sequence before the edge's target, and begins another there. */
function splitSequence(source: Source, { call: span, to }: Edge): TextEdit[] {
  const call = source.call(span, "addSequence");
  const list = expected(call.arguments[0]);
  const items: readonly ts.Node[] = ts.isObjectLiteralExpression(list)
    ? list.properties
    : expected(ts.isArrayLiteralExpression(list) && list.elements);
  const first = expected(
    ts.isObjectLiteralExpression(list)
      ? property(list, to.text)
      : ts.isArrayLiteralExpression(list) && tupleOf(list, to.text),
  );
  const last = expected(items[items.indexOf(first) - 1]);
  const comma = expected(/^\s*,[ \t]*/.exec(source.text.slice(last.end))?.[0]);
  const [open, close] = [source.text[list.getStart()], source.text[list.end - 1]];
  const gap = source.breakBefore(list.end - 1);
  const pad = open === "{" && !gap ? " " : "";
  return [
    source.edit(last.end, last.end + comma.length, `${gap ? `,${gap}` : pad}${close}).addSequence(${open}${pad}`),
  ];
}

export function removeEdge(source: Source, { edge, shared }: IntentOf<"remove-edge">): TextEdit[] {
  if (/^add_?sequence/i.test(source.text.slice(edge.call.start, edge.call.end))) return splitSequence(source, edge);
  const call = source.call(edge.call, "addEdge");
  const statement = ownStatement(call);
  if (shared) return [skipInLoop(source, expected(statement), call, edge)];
  if (statement) return [source.removeStatement(statement)];
  const receiverEnd = call.expression.expression.end;
  const hasComment =
    source.text.slice(receiverEnd, dotOf(call)).trim() !== "" || /^[ \t]*\/[/*]/.test(source.text.slice(call.end));
  return [hasComment ? source.remove(dotOf(call), call.end) : source.edit(receiverEnd, call.end, "")];
}

export function splitJoin(source: Source, { edge }: IntentOf<"split-join">): TextEdit[] {
  const call = source.call(edge.call, "addEdge");
  const list = unwrap(expected(call.arguments[0]));
  const written =
    ts.isArrayLiteralExpression(list) &&
    list.elements.length === edge.from.length &&
    !list.elements.some(ts.isSpreadElement);
  const sources = written
    ? list.elements.map((element) => element.getText())
    : edge.from.map(({ text }) => source.string(text));
  const links = sources.map((from) => `.addEdge(${from}, ${expected(call.arguments[1]).getText()})`);
  const statement = ownStatement(call);
  const newLine = statement && "statements" in statement.parent && source.breakBefore(statement.getStart());
  const gap = newLine
    ? source.semicolon + newLine + call.expression.expression.getText()
    : (source.breakBefore(dotOf(call)) ?? "");
  return [source.edit(dotOf(call), call.end, links.join(gap))];
}

/** Whether the expression is a variable that has another use, which may be in a graph with other nodes. */
function isSharedVariable(source: Source, value: ts.Expression): boolean {
  const name = unwrap(value);
  return (
    ts.isIdentifier(name) &&
    descendants(source.tree, ts.isIdentifier).filter(({ text }) => text === name.text).length > 2
  );
}

export function addRoute(source: Source, { router, node }: IntentOf<"add-route">): TextEdit[] {
  const given = expected(source.call(router.call, "addConditionalEdges").arguments[2]);
  const map = source.resolve(given);
  const list = expected((ts.isArrayLiteralExpression(map) || ts.isObjectLiteralExpression(map)) && map);
  const [name, imports] = nodeName(source, node);
  const isArray = ts.isArrayLiteralExpression(list);
  const entry = isArray ? name : `${node === END ? `[${name}]` : source.key(node)}: ${name}`;
  if (!isSharedVariable(source, given)) return [...imports, ...source.append(list, [entry])];
  const items = `...${given.getText()}, ${entry}`;
  return [...imports, source.replace(given, isArray ? `[${items}]` : `{ ${items} }`)];
}

/** What adds the node: a call, or a `[name, action, options]` in a list. */
function optionsOf(
  source: Source,
  node: GraphNode,
): [ts.CallExpression | ts.ArrayLiteralExpression, ts.ObjectLiteralExpression | undefined] {
  const call = source.call(node.call, "addNode", "addSequence");
  const [list] = call.arguments;
  const tuple = list && ts.isArrayLiteralExpression(list) ? expected(tupleOf(list, node.name.text)) : undefined;
  expected(tuple ?? call.expression.name.text === "addNode");
  const options = (tuple?.elements ?? call.arguments)[2];
  return [tuple ?? call, options && expected(ts.isObjectLiteralExpression(options) && options)];
}

/** Moves a node out of `addNode({ … })`, where it cannot have options. */
function addInOwnCall(source: Source, call: ts.CallExpression, { name }: GraphNode, option: string): TextEdit[] {
  const nodes = expected(call.arguments.find(ts.isObjectLiteralExpression));
  const entry = expected(property(nodes, name.text));
  const action = ts.isPropertyAssignment(entry)
    ? entry.initializer
    : expected(ts.isShorthandPropertyAssignment(entry) && entry);
  const added = `${source.string(name.text)}, ${action.getText()}, { ${option} }`;
  if (nodes.properties.length === 1) return [source.replace(nodes, added)];
  const gap = source.breakBefore(call.expression.getChildAt(1).getStart()) ?? "";
  return [source.removeItem(entry), source.insert(call.end, `${gap}.addNode(${added})`)];
}

function setOption(source: Source, node: GraphNode, name: string, value: string): TextEdit[] {
  const [call, options] = optionsOf(source, node);
  const option = `${name}: ${value}`;
  if (ts.isCallExpression(call) && call.arguments.length === 1) return addInOwnCall(source, call, node, option);
  if (!options) return source.append(call, [`{ ${option} }`]);
  const old = property(options, name);
  return old ? [source.replace(old, option)] : source.append(options, [option]);
}

export function addEnds(source: Source, { node, ends }: IntentOf<"add-ends">): TextEdit[] {
  const written = ends.map((end) => nodeName(source, end));
  const names = written.map(([name]) => name);
  const imports = written.flatMap(([, edits]) => edits);
  const [, options] = optionsOf(source, node);
  const old = options && property(options, "ends");
  if (!old) return [...imports, ...setOption(source, node, "ends", `[${names.join(", ")}]`)];
  const given = ts.isPropertyAssignment(old)
    ? old.initializer
    : expected(ts.isShorthandPropertyAssignment(old) && old.name);
  if (isSharedVariable(source, given))
    return [...imports, source.replace(old, `ends: [...${given.getText()}, ${names.join(", ")}]`)];
  const list = source.resolve(given);
  return [...imports, ...source.append(expected(ts.isArrayLiteralExpression(list) && list), names)];
}

export function defer(source: Source, { node, shared }: IntentOf<"defer">): TextEdit[] {
  if (!shared) return setOption(source, node, "defer", "true");
  const [call, options] = optionsOf(source, node);
  if (!ts.isCallExpression(call)) return setOption(source, node, "defer", "true");
  expected(call.arguments.length > 1 && !(options && property(options, "defer")));
  return setOption(source, node, "defer", `${variableAt(call, 0)} === ${source.string(node.name.text)}`);
}
