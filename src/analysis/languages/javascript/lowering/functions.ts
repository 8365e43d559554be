// Lowers functions, classes and their parameters.
import { ts } from "ts-morph";
import { spanOf } from "../../../model/span";
import { namesIn } from "../../../syntax/changes";
import {
  type ClassExpression,
  type ClassMember,
  describe,
  type Expression,
  type FunctionExpression,
  type Parameter,
  type Pattern,
  setterOf,
  type Statement,
} from "../../../syntax/syntax";
import { lowerExpression, lowerKey } from "./expressions";
import { DECORATE, member, named, type Source } from "./source";
import { lowerBody } from "./statements";
import { lowerType } from "./types";

const { SyntaxKind: Kind } = ts;

export function hasModifier(node: ts.Node, kind: ts.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && (node.modifiers?.some((modifier) => modifier.kind === kind) ?? false);
}

export function lowerPattern(source: Source, node: ts.BindingName): Pattern {
  const span = source.span(node);
  if (ts.isIdentifier(node)) return named(node.text, span);
  const elements: readonly ts.ArrayBindingElement[] = node.elements;
  const spread = elements.find((element) => ts.isBindingElement(element) && element.dotDotDotToken);
  const rest = spread && ts.isBindingElement(spread) ? lowerPattern(source, spread.name) : undefined;
  const part = ({ name, initializer }: ts.BindingElement) => ({
    target: lowerPattern(source, name),
    fallback: initializer && lowerExpression(source, initializer),
  });
  if (ts.isArrayBindingPattern(node)) {
    const items = elements
      .filter((element) => element !== spread)
      .map((element) => (ts.isBindingElement(element) ? part(element) : undefined));
    return { kind: "list-pattern", ...span, items, rest };
  }
  const entries = node.elements.flatMap((element) => {
    const key = element.propertyName ?? (ts.isIdentifier(element.name) ? element.name : undefined);
    return key && element !== spread ? { key: lowerKey(source, key), ...part(element) } : [];
  });
  return { kind: "object-pattern", ...span, entries, rest };
}

function lowerParameter(source: Source, node: ts.ParameterDeclaration): Parameter {
  return {
    target: lowerPattern(source, node.name),
    fallback: node.initializer && lowerExpression(source, node.initializer),
    annotation: node.type && lowerType(source, node.type),
    collects: node.dotDotDotToken && "positional",
  };
}

/** `constructor(private model: Model)` also assigns `this.model`. */
function parameterProperties(source: Source, node: ts.FunctionLikeDeclaration): Statement[] {
  return node.parameters.flatMap((parameter) => {
    if (!ts.isParameterPropertyDeclaration(parameter, node)) return [];
    const span = source.span(parameter.name);
    const { text } = parameter.name;
    const value: Expression = {
      kind: "assign",
      ...span,
      target: member(named("this", span), text, span),
      value: named(text, span),
    };
    return { kind: "expression", ...span, value };
  });
}

export function lowerFunction(source: Source, node: ts.FunctionLikeDeclaration, name?: string): FunctionExpression {
  const { body } = node;
  const declared = node.parameters.filter(
    (parameter) => !ts.isIdentifier(parameter.name) || parameter.name.text !== "this",
  );
  const parameters = declared.map((parameter) => lowerParameter(source, parameter));
  const names = parameters.flatMap(({ target }) => namesIn(target));
  let statements: Statement[] = [];
  if (body && ts.isBlock(body))
    statements = [...parameterProperties(source, node), ...lowerBody(source, body.statements, names)];
  else if (body) statements = [{ kind: "return", ...source.span(body), value: lowerExpression(source, body) }];
  return {
    kind: "function",
    ...source.span(node),
    name: node.name && ts.isIdentifier(node.name) ? node.name.text : name,
    parameters,
    body: statements,
    receiver: ts.isArrowFunction(node) ? undefined : "this",
    returns: node.type && lowerType(source, node.type),
    async: hasModifier(node, Kind.AsyncKeyword),
    generator: node.asteriskToken !== undefined,
  };
}

function lowerMember(source: Source, node: ts.ClassElement): ClassMember | undefined {
  const span = source.span(node);
  if (ts.isConstructorDeclaration(node) && node.body) {
    return {
      ...span,
      name: named("constructor", span),
      role: "shared",
      value: lowerFunction(source, node, "constructor"),
    };
  }
  if (ts.isClassStaticBlockDeclaration(node)) {
    const body = lowerBody(source, node.body.statements);
    const value: Expression = { kind: "function", ...span, parameters: [], body, receiver: "this" };
    return { ...span, name: named(`<static ${span.start}>`, span), role: "shared", value };
  }
  if (!node.name || ts.isComputedPropertyName(node.name)) return undefined;
  const name = named(node.name.text, source.span(node.name));
  if (ts.isPropertyDeclaration(node)) {
    const value = node.initializer && lowerExpression(source, node.initializer, name.name);
    const role = hasModifier(node, Kind.StaticKeyword) ? "shared" : "field";
    return { ...span, name, role, value, annotation: node.type && lowerType(source, node.type) };
  }
  if (ts.isSetAccessor(node))
    return {
      ...span,
      name: { ...name, name: setterOf(name.name) },
      role: "shared",
      value: lowerFunction(source, node),
    };
  if (!(ts.isMethodDeclaration(node) || ts.isGetAccessor(node)) || !node.body) return undefined;
  const value = (ts.getDecorators(node) ?? []).reduceRight<Expression>(
    (method, { expression }) => ({
      kind: "call",
      ...span,
      callee: named(DECORATE, span),
      args: [lowerExpression(source, expression), method],
    }),
    lowerFunction(source, node, name.name),
  );
  return { ...span, name, role: ts.isGetAccessor(node) ? "getter" : "shared", value };
}

/** The constructor that a subclass has when it declares none. */
function defaultConstructor(source: Source, base: Expression): ClassMember {
  const span = spanOf(base);
  const args = named("args", span);
  const callee = member(named("super", span), "constructor", span);
  const call: Expression = { kind: "call", ...span, callee, args: [{ kind: "spread", ...span, value: args }] };
  source.superCalls.push({ base, span });
  const value: Expression = {
    kind: "function",
    ...span,
    name: "constructor",
    receiver: "this",
    parameters: [{ target: args, collects: "positional" }],
    body: [{ kind: "expression", ...span, value: call }],
  };
  return { ...span, name: named("constructor", span), role: "shared", value };
}

export function lowerClass(source: Source, node: ts.ClassLikeDeclaration, name?: string): ClassExpression {
  const heritage = node.heritageClauses?.find((clause) => clause.token === Kind.ExtendsKeyword)?.types ?? [];
  const bases = heritage.map((base) => lowerExpression(source, base.expression));
  const [base] = bases;
  const outer = source.base;
  source.base = base;
  const members = node.members.flatMap((element) => lowerMember(source, element) ?? []);
  source.base = outer;
  if (base && /(StateGraph|Command)$/.test(describe(base)) && !members.some(({ name }) => name.name === "constructor"))
    members.push(defaultConstructor(source, base));
  return { kind: "class", ...source.span(node), name: node.name?.text ?? name, bases, members };
}
