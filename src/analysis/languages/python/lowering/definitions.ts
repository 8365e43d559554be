// Functions and classes, with their decorators.
import { spanOf } from "../../../model/span";
import {
  type ClassMember,
  type Expression,
  type FunctionExpression,
  type Parameter,
  setterOf,
  type Statement,
} from "../../../syntax/syntax";
import { isKeyword, lowerAnnotation, lowerExpression, lowerReturned } from "./expressions";
import { intrinsic, member, named, type Source } from "./source";
import { lowerBlock } from "./statements";
import { child, descendants, hasToken, type Node, SCOPES } from "./tree";
import { Variables } from "./variables";

const GETTER = /^(\w+\.)?(cached_)?property$/;
const BINDS = /^(static|class)method$/;
/** Decorators whose definition no call or read ever reaches. */
const SECONDARY = /(^|\.)overload$|\.deleter$/;
const SETTER = /\.setter$/;

function lowerParameters(source: Source, list: Node | undefined): Parameter[] {
  let namedOnly = false;
  return (list?.children ?? []).flatMap((node): Parameter[] => {
    const head = /^(typed|default)_/.test(node.type) ? (node.children[0] ?? node) : node;
    const collects = ({ list_splat_pattern: "positional", dictionary_splat_pattern: "named" } as const)[head.type];
    const name = collects ? head.children[0] : head;
    const value = child(node, "value");
    const parameter: Parameter | undefined =
      name?.type === "identifier"
        ? {
            target: named(source.nameOf(name), source.span(name)),
            fallback: value && lowerExpression(source, value),
            annotation: lowerAnnotation(source, child(node, "type")),
            collects,
            namedOnly,
          }
        : undefined;
    namedOnly ||= collects !== undefined || node.type === "keyword_separator";
    return parameter ? [parameter] : [];
  });
}

/** Defaults are evaluated where a function is defined, which is how `lambda state, name=name` keeps a loop's value. */
function withBoundDefaults(definition: FunctionExpression): Expression {
  const body = definition.parameters.flatMap((parameter, index): Statement[] => {
    const { fallback: value } = parameter;
    if (!value || value.kind === "constant") return [];
    const target = named(`<default ${index}>`, value);
    parameter.fallback = target;
    return [{ kind: "declare", ...spanOf(value), target, value }];
  });
  return body.length > 0 ? { kind: "sequence", ...spanOf(definition), body, result: definition } : definition;
}

export function lowerFunction(source: Source, node: Node, receiver?: FunctionExpression["receiver"]): Expression {
  const isLambda = node.type === "lambda";
  const parameters = lowerParameters(source, child(node, "parameters"));
  const returns = lowerAnnotation(source, child(node, "return_type"));
  const { variables, members, loops } = source;
  Object.assign(source, { variables: new Variables(), members: undefined, loops: 0 });
  for (const { target } of parameters) if (target.kind === "name") source.variables.declaredElsewhere.add(target.name);
  const code = child(node, "body");
  const body = source.variables.declareIn(
    isLambda
      ? [{ kind: "return", ...source.span(code ?? node), value: code && lowerReturned(source, code) }]
      : lowerBlock(source, code),
  );
  Object.assign(source, { variables, members, loops });
  const definition: FunctionExpression = {
    kind: "function",
    ...source.span(node),
    name: isLambda ? undefined : source.nameOf(child(node, "name")),
    parameters,
    body,
    receiver,
    returns,
    async: hasToken(node, "async"),
    generator: source.textOf(node).includes("yield") && descendants(node, /^yield$/, SCOPES).length > 0,
  };
  return loops > 0 ? withBoundDefaults(definition) : definition;
}

function lowerMembers(source: Source, statement: Node): ClassMember[] {
  const span = source.span(statement);
  if (statement.type.endsWith("_definition")) {
    const definition = lowerDefinition(source, statement, true);
    return definition ? [{ ...span, ...definition }] : [];
  }
  if (statement.type !== "expression_statement") {
    const blocks = descendants(statement, /^block$/, /^block$/);
    return blocks.flatMap(({ children }) => children.flatMap((each) => lowerMembers(source, each)));
  }
  const [node] = statement.children;
  const left = child(node, "left");
  if (node?.type !== "assignment" || !left) return [];
  const annotation = lowerAnnotation(source, child(node, "type"));
  const right = child(node, "right");
  const value = right && lowerExpression(source, right);
  const unpacks = /pattern/.test(left.type) && left.children.every(({ type }) => type === "identifier");
  return (unpacks ? left.children : left.type === "identifier" ? [left] : []).map((target, index) => {
    const name = named(source.nameOf(target), source.span(target));
    if (value) source.members?.add(name.name);
    return {
      ...span,
      name,
      value: unpacks && value ? member(value, String(index), span) : value,
      annotation,
      role: "shared",
    };
  });
}

function lowerClass(source: Source, node: Node): Expression {
  const parents = child(node, "superclasses")?.children.filter((each) => !isKeyword(each)) ?? [];
  const bases = parents.map((each) => lowerExpression(source, each));
  const outer = source.members;
  source.members = new Set();
  const members = (child(node, "body")?.children ?? []).flatMap((each) => lowerMembers(source, each));
  source.members = outer;
  return { kind: "class", ...source.span(node), name: source.nameOf(child(node, "name")), bases, members };
}

export function lowerDefinition(
  source: Source,
  statement: Node,
  inClass = false,
): (Pick<ClassMember, "name" | "role"> & { value: Expression }) | undefined {
  const node = child(statement, "definition") ?? statement;
  const name = child(node, "name");
  const decorators = statement.children.flatMap(({ type, children }) =>
    type === "decorator" ? children.slice(0, 1) : [],
  );
  const has = (pattern: RegExp) => decorators.some((each) => pattern.test(source.textOf(each)));
  if (!name || has(SECONDARY)) return undefined;
  const receiver = !inClass || has(/^staticmethod$/) ? undefined : has(/^classmethod$/) ? "class" : "first";
  const value = decorators
    .filter((each) => ![GETTER, SETTER, BINDS].some((pattern) => pattern.test(source.textOf(each))))
    .reduceRight(
      (inner, each) => intrinsic("<decorate>", source.span(each), lowerExpression(source, each), inner),
      node.type === "class_definition" ? lowerClass(source, node) : lowerFunction(source, node, receiver),
    );
  const text = has(SETTER) ? setterOf(source.nameOf(name)) : source.nameOf(name);
  return { name: named(text, source.span(name)), value, role: has(GETTER) ? "getter" : "shared" };
}
