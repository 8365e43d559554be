import type { ts as TS } from "ts-morph";
import type { TextEdit } from "../../finding";
import { type Edge, END, type GraphNode, type Name, type Router } from "../../model";
import { expected } from "../../rules/editing";
import { imported } from "./imports";
import { isIdentifierName, property, type Source, ts, unwrap } from "./source";

/** A node's name as an expression, with the import that END needs. */
export function nodeName(source: Source, name: string): [string, TextEdit[]] {
  return name === END ? imported(source, "END") : [source.string(name), []];
}

export function rename(source: Source, { span, text }: Name, to: string): TextEdit[] {
  const node = source.at(span);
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
  if (ts.isPropertyAssignment(parent) && parent.name === node) return [source.replace(node, source.key(to))];
  expected(ts.isPropertyAccessExpression(parent) && parent.name === node && isIdentifierName(to));
  return [source.replace(node, to)];
}

/** The statement that consists of this call alone, on a builder held in a variable. */
function ownStatement(call: ReturnType<Source["call"]>): TS.ExpressionStatement | undefined {
  const receiver = unwrap(call.expression.expression);
  const chained = ts.isCallExpression(receiver) || ts.isNewExpression(receiver);
  return !chained && ts.isExpressionStatement(call.parent) ? call.parent : undefined;
}

function dotOf({ expression }: ReturnType<Source["call"]>): number {
  return expression.getChildAt(1).getStart();
}

export function removeEdge(source: Source, edge: Edge): TextEdit[] {
  const call = source.call(edge.call, "addEdge");
  const statement = ownStatement(call);
  if (statement) return [source.removeStatement(statement)];
  const receiverEnd = call.expression.expression.end;
  const hasComment =
    source.text.slice(receiverEnd, dotOf(call)).trim() !== "" || /^[ \t]*\/[/*]/.test(source.text.slice(call.end));
  return [hasComment ? source.remove(dotOf(call), call.end) : source.edit(receiverEnd, call.end, "")];
}

export function splitJoin(source: Source, edge: Edge): TextEdit[] {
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

export function addRoute(source: Source, router: Router, node: string): TextEdit[] {
  const map = source.resolve(expected(source.call(router.call, "addConditionalEdges").arguments[2]));
  const [name, imports] = nodeName(source, node);
  if (ts.isArrayLiteralExpression(map)) return [...imports, ...source.append(map, [name])];
  const label = node === END ? `[${name}]` : source.key(node);
  return [...imports, ...source.append(expected(ts.isObjectLiteralExpression(map) && map), [`${label}: ${name}`])];
}

function optionsOf(source: Source, node: GraphNode): [TS.CallExpression, TS.ObjectLiteralExpression | undefined] {
  const call = source.call(node.call, "addNode");
  const options = call.arguments[2];
  return [call, options && expected(ts.isObjectLiteralExpression(options) && options)];
}

/** Only a node that is added by a call of its own can have options. */
function addApart(source: Source, call: TS.CallExpression, { name }: GraphNode, option: string): TextEdit[] {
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
  if (call.arguments.length === 1) return addApart(source, call, node, option);
  if (!options) return source.append(call, [`{ ${option} }`]);
  const old = property(options, name);
  return old ? [source.replace(old, option)] : source.append(options, [option]);
}

export function addEnds(source: Source, node: GraphNode, ends: string[]): TextEdit[] {
  const spelt = ends.map((end) => nodeName(source, end));
  const names = spelt.map(([name]) => name);
  const imports = spelt.flatMap(([, edits]) => edits);
  const [, options] = optionsOf(source, node);
  const old = options && property(options, "ends");
  if (!old) return [...imports, ...setOption(source, node, "ends", `[${names.join(", ")}]`)];
  const list = source.resolve(
    ts.isPropertyAssignment(old) ? old.initializer : expected(ts.isShorthandPropertyAssignment(old) && old.name),
  );
  return [...imports, ...source.append(expected(ts.isArrayLiteralExpression(list) && list), names)];
}

export function defer(source: Source, node: GraphNode): TextEdit[] {
  return setOption(source, node, "defer", "true");
}
