// Lowers JavaScript's statements to the shared syntax.
import { ts } from "ts-morph";
import type { Span } from "../../../model/graph";
import { spanOf } from "../../../model/span";
import { namesIn } from "../../../syntax/changes";
import type { Expression, Property, Statement } from "../../../syntax/syntax";
import { lowerExpression, lowerKey, lowerTarget } from "./expressions";
import { hasModifier, lowerClass, lowerFunction, lowerPattern } from "./functions";
import { lowerBreakable, lowerJump } from "./jumps";
import { literal, member, named, type Source } from "./source";

const { SyntaxKind: Kind } = ts;

/** The local name of what `export default` gives, which no identifier can be. */
export const DEFAULT = "default";

export function declare(name: string, value: Expression | undefined, span: Span, lazy?: boolean): Statement {
  return { kind: "declare", ...spanOf(span), target: named(name, span), value, lazy };
}

function lowerDeclarations(source: Source, list: ts.VariableDeclarationList): Statement[] {
  return list.declarations.flatMap((node): Statement | [] => {
    const span = source.span(node);
    const target = lowerPattern(source, node.name);
    const value =
      node.initializer && lowerExpression(source, node.initializer, target.kind === "name" ? target.name : undefined);
    if (list.flags & ts.NodeFlags.BlockScoped) return { kind: "declare", ...span, target, value };
    source.hoisted.push(...namesIn(target).map((name) => named(name, span)));
    return value ? { kind: "expression", ...span, value: { kind: "assign", ...span, target, value } } : [];
  });
}

function lowerEnum(source: Source, node: ts.EnumDeclaration): Expression {
  let next = 0;
  const entries = node.members.map((entry): Property => {
    const span = source.span(entry);
    const value = entry.initializer ? lowerExpression(source, entry.initializer) : literal(next, span);
    next = value.kind === "constant" ? Number(value.value) + 1 : NaN;
    return { kind: "property", ...span, key: lowerKey(source, entry.name), value };
  });
  return { kind: "object", ...source.span(node), entries };
}

function jumps(statements: Statement[]): boolean {
  const last = statements.at(-1);
  if (last?.kind === "block") return !last.breakable && jumps(last.body);
  return last !== undefined && ["return", "throw", "break", "continue"].includes(last.kind);
}

function withoutBreak(statements: Statement[]): Statement[] {
  const last = statements.at(-1);
  if (last?.kind === "block" && !last.breakable) return statements.with(-1, { ...last, body: withoutBreak(last.body) });
  return last?.kind === "break" ? statements.slice(0, -1) : statements;
}

/** A switch becomes a chain of `if`s. A case that falls through gets the statements of the next one too. */
function lowerSwitch(source: Source, node: ts.SwitchStatement): Statement {
  const span = source.span(node.expression);
  const subject = named("<switch>", span);
  const clauses = node.caseBlock.clauses.map((clause) => ({ clause, body: lowerBlock(source, clause.statements) }));
  clauses.reduceRight<Statement[]>(
    (next, each) => (each.body = jumps(each.body) ? each.body : [...each.body, ...next]),
    [],
  );
  const fallback = withoutBreak(clauses.find(({ clause }) => ts.isDefaultClause(clause))?.body ?? []);
  const chain = clauses.reduceRight((otherwise, { clause, body }): Statement[] => {
    if (ts.isDefaultClause(clause)) return otherwise;
    const test: Expression = {
      kind: "binary",
      ...span,
      operator: "equals",
      left: subject,
      right: lowerExpression(source, clause.expression),
    };
    return [{ kind: "if", ...span, test, then: withoutBreak(body), otherwise }];
  }, fallback);
  const body = [declare(subject.name, lowerExpression(source, node.expression), span), ...chain];
  return { kind: "block", ...source.span(node), body, breakable: true };
}

function lowerFor(source: Source, node: ts.ForStatement): Statement {
  const span = source.span(node);
  const { initializer, condition, incrementor } = node;
  let start: Statement[] = [];
  if (initializer && ts.isVariableDeclarationList(initializer)) start = lowerDeclarations(source, initializer);
  else if (initializer) start = [{ kind: "expression", ...span, value: lowerExpression(source, initializer) }];
  const loop: Statement = {
    kind: "while",
    ...span,
    test: condition && lowerExpression(source, condition),
    update: incrementor && lowerExpression(source, incrementor),
    body: lowerNested(source, node.statement),
    counters: start.flatMap((statement) => (statement.kind === "declare" ? namesIn(statement.target) : [])),
  };
  return { kind: "block", ...span, body: [...start, loop] };
}

function lowerEach(source: Source, node: ts.ForInOrOfStatement): Statement {
  const { initializer } = node;
  const declares = ts.isVariableDeclarationList(initializer);
  const [declaration] = declares ? initializer.declarations : [];
  let target = declaration ? lowerPattern(source, declaration.name) : named("", source.span(initializer));
  if (!declares) target = lowerTarget(source, initializer);
  let items = lowerExpression(source, node.expression);
  const span = source.span(node.expression);
  if (ts.isForInStatement(node))
    items = { kind: "call", ...span, callee: member(named("Object", span), "keys", span), args: [items] };
  return {
    kind: "each",
    ...source.span(node),
    target,
    declares,
    source: items,
    body: lowerNested(source, node.statement),
  };
}

/** The test is skipped in the first round. */
function lowerDo(source: Source, node: ts.DoStatement): Statement {
  const span = source.span(node);
  const first = named("<first round>", span);
  const loop: Statement = {
    kind: "while",
    ...span,
    test: { kind: "logical", ...span, operator: "or", left: first, right: lowerExpression(source, node.expression) },
    body: lowerNested(source, node.statement),
    update: { kind: "assign", ...span, target: first, value: literal(false, span) },
  };
  return { kind: "block", ...span, body: [declare(first.name, literal(true, span), span), loop] };
}

/** A loop, or anything else that `break` can leave. */
function lowerLoop(source: Source, node: ts.Statement): Statement {
  const span = source.span(node);
  if (ts.isSwitchStatement(node)) return lowerSwitch(source, node);
  if (ts.isForStatement(node)) return lowerFor(source, node);
  if (ts.isForOfStatement(node) || ts.isForInStatement(node)) return lowerEach(source, node);
  if (ts.isDoStatement(node)) return lowerDo(source, node);
  if (!ts.isWhileStatement(node)) return { kind: "block", ...span, body: lowerNested(source, node), breakable: true };
  const test = lowerExpression(source, node.expression);
  return { kind: "while", ...span, test, body: lowerNested(source, node.statement) };
}

function lowerTry(source: Source, node: ts.TryStatement): Statement {
  const span = source.span(node);
  const { catchClause, finallyBlock } = node;
  const error = catchClause?.variableDeclaration;
  const caught: Statement[] = error
    ? [
        {
          kind: "declare",
          ...span,
          target: lowerPattern(source, error.name),
          value: { kind: "opaque", ...span, parts: [] },
        },
      ]
    : [];
  return {
    kind: "try",
    ...span,
    body: lowerNested(source, node.tryBlock),
    guarded: source.span(node.tryBlock),
    handlers: catchClause
      ? [
          {
            ...source.span(catchClause),
            end: catchClause.block.pos,
            body: [...caught, ...lowerNested(source, catchClause.block)],
            error: error && ts.isIdentifier(error.name) ? error.name.text : undefined,
          },
        ]
      : [],
    cleanup: finallyBlock ? lowerNested(source, finallyBlock) : [],
  };
}

function lowerNested(source: Source, node: ts.Statement | undefined): Statement[] {
  if (!node) return [];
  return lowerBlock(source, ts.isBlock(node) ? node.statements : [node]);
}

function lowerStatement(source: Source, node: ts.Statement): Statement | Statement[] {
  const span = source.span(node);
  const lower = (expression: ts.Expression) => lowerExpression(source, expression);
  if (hasModifier(node, Kind.DeclareKeyword)) return [];
  if (ts.isVariableStatement(node)) return lowerDeclarations(source, node.declarationList);
  if (ts.isExpressionStatement(node)) return { kind: "expression", ...span, value: lower(node.expression) };
  if (ts.isReturnStatement(node)) return { kind: "return", ...span, value: node.expression && lower(node.expression) };
  if (ts.isIfStatement(node)) {
    return {
      kind: "if",
      ...span,
      test: lower(node.expression),
      then: lowerNested(source, node.thenStatement),
      otherwise: lowerNested(source, node.elseStatement),
    };
  }
  if (ts.isFunctionDeclaration(node))
    return node.body ? declare(node.name?.text ?? DEFAULT, lowerFunction(source, node), span, false) : [];
  if (ts.isClassDeclaration(node)) return declare(node.name?.text ?? DEFAULT, lowerClass(source, node), span);
  if (ts.isEnumDeclaration(node)) return declare(node.name.text, lowerEnum(source, node), span);
  if (ts.isExportAssignment(node)) return declare(DEFAULT, lower(node.expression), span);
  if (ts.isBlock(node)) return { kind: "block", ...span, body: lowerBlock(source, node.statements) };
  if (ts.isThrowStatement(node)) {
    source.unevaluated.push(lower(node.expression));
    return { kind: "throw", ...span };
  }
  if (ts.isBreakOrContinueStatement(node))
    return lowerJump(source, { kind: ts.isBreakStatement(node) ? "break" : "continue", label: node.label?.text }, span);
  if (ts.isTryStatement(node)) return lowerTry(source, node);
  if (ts.isLabeledStatement(node))
    return lowerBreakable(source, node.label.text, span, () => lowerLoop(source, node.statement));
  if (ts.isSwitchStatement(node) || ts.isIterationStatement(node, false))
    return lowerBreakable(source, undefined, span, () => lowerLoop(source, node));
  if (ts.isModuleDeclaration(node) && node.body && ts.isModuleBlock(node.body)) {
    const body = lowerBlock(source, node.body.statements);
    const names = body.flatMap((statement) => (statement.kind === "declare" ? namesIn(statement.target) : []));
    const entries = names.map((name): Property => ({
      kind: "property",
      ...span,
      key: literal(name, span),
      value: named(name, span),
    }));
    return declare(
      node.name.text,
      { kind: "sequence", ...span, body, result: { kind: "object", ...span, entries } },
      span,
    );
  }
  return [];
}

function lowerBlock(source: Source, nodes: readonly ts.Statement[]): Statement[] {
  for (const node of nodes) if (ts.isTypeAliasDeclaration(node)) source.aliases.set(node.name.text, node.type);
  const functions = nodes.filter((node) => ts.isFunctionDeclaration(node));
  const others = nodes.filter((node) => !ts.isFunctionDeclaration(node));
  return [...functions, ...others].flatMap((node) => lowerStatement(source, node));
}

/** The statements of a function or module, after the declarations of those `var` names that are not `parameters`. */
export function lowerBody(source: Source, nodes: readonly ts.Statement[], parameters: string[] = []): Statement[] {
  const outer = source.hoisted;
  source.hoisted = [];
  const body = lowerBlock(source, nodes);
  const variables = source.hoisted
    .filter(({ name }) => !parameters.includes(name))
    .map((name) => declare(name.name, undefined, name, false));
  source.hoisted = outer;
  return [...variables, ...body];
}
