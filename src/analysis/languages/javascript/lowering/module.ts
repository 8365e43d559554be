// Parses a file, and lowers it with its imports and exports.
import { ts } from "ts-morph";
import type { Span } from "../../../model/graph";
import { spanOf } from "../../../model/span";
import { namesIn } from "../../../syntax/changes";
import { possibleConstructions, prebuiltConstructions } from "../../../syntax/constructions";
import type { Expression, ModuleSyntax, Statement } from "../../../syntax/syntax";
import { lowerExpression } from "./expressions";
import { hasModifier, lowerPattern } from "./functions";
import { DEFAULT_OF, literal, member, named, Source } from "./source";
import { declare, DEFAULT, lowerBody } from "./statements";

const { SyntaxKind: Kind } = ts;

function importOf(source: Source, specifier: ts.Expression): Expression {
  return {
    kind: "import",
    ...source.span(specifier),
    specifier: ts.isStringLiteralLike(specifier) ? specifier.text : "",
  };
}

function imported(module: Expression, name: string, span: Span): Expression {
  return name === DEFAULT
    ? { kind: "call", ...span, callee: named(DEFAULT_OF, span), args: [module] }
    : member(module, name, span);
}

function lowerImport(source: Source, node: ts.Statement): Statement[] {
  const span = source.span(node);
  if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference)) {
    return [declare(node.name.text, importOf(source, node.moduleReference.expression), span, true)];
  }
  if (!ts.isImportDeclaration(node) || !node.importClause) return [];
  const module = importOf(source, node.moduleSpecifier);
  const { name, namedBindings } = node.importClause;
  const names: [string, Expression][] = name ? [[name.text, imported(module, DEFAULT, span)]] : [];
  if (namedBindings && ts.isNamespaceImport(namedBindings)) names.push([namedBindings.name.text, module]);
  for (const element of namedBindings && ts.isNamedImports(namedBindings) ? namedBindings.elements : []) {
    names.push([
      element.name.text,
      imported(module, (element.propertyName ?? element.name).text, source.span(element)),
    ]);
  }
  return names.map(([local, value]) => declare(local, value, span, true));
}

function declaredNames(source: Source, node: ts.Statement): string[] {
  if (ts.isVariableStatement(node))
    return node.declarationList.declarations.flatMap(({ name }) => namesIn(lowerPattern(source, name)));
  const isValue =
    ts.isFunctionDeclaration(node) ||
    ts.isClassDeclaration(node) ||
    ts.isEnumDeclaration(node) ||
    ts.isModuleDeclaration(node);
  return isValue ? [node.name?.text ?? DEFAULT] : [];
}

function lowerExports(source: Source): { exports: Map<string, Expression>; starExports: Expression[] } {
  const exports = new Map<string, Expression>();
  const starExports: Expression[] = [];
  for (const node of source.tree.statements) {
    const span = source.span(node);
    if (ts.isExportAssignment(node)) exports.set(DEFAULT, named(DEFAULT, span));
    for (const name of hasModifier(node, Kind.ExportKeyword) ? declaredNames(source, node) : []) {
      exports.set(hasModifier(node, Kind.DefaultKeyword) ? DEFAULT : name, named(name, span));
    }
    if (!ts.isExportDeclaration(node)) continue;
    const module = node.moduleSpecifier && importOf(source, node.moduleSpecifier);
    const clause = node.exportClause;
    if (module && !clause && !node.isTypeOnly) starExports.push(module);
    if (module && clause && ts.isNamespaceExport(clause)) exports.set(clause.name.text, module);
    for (const element of clause && ts.isNamedExports(clause) ? clause.elements : []) {
      const { text } = element.propertyName ?? element.name;
      exports.set(element.name.text, module ? imported(module, text, span) : named(text, span));
    }
  }
  return { exports, starExports };
}

/** The local names of whatever is imported or destructured as `StateGraph`. */
function constructorNames(body: Statement[]): Set<string> {
  const names = new Set(["StateGraph"]);
  const isConstructor = (key: Expression) => key.kind === "constant" && key.value === "StateGraph";
  for (const statement of body) {
    if (statement.kind !== "declare") continue;
    const { target, value } = statement;
    const isAlias =
      value?.kind === "member" ? isConstructor(value.key) : value?.kind === "name" && names.has(value.name);
    if (target.kind === "name" && isAlias) names.add(target.name);
    for (const entry of target.kind === "object-pattern" ? target.entries : []) {
      if (isConstructor(entry.key) && entry.target.kind === "name") names.add(entry.target.name);
    }
  }
  return names;
}

/** Reads the parser's errors from a private field. The public way needs a `Program`, which is far slower to create. */
function syntaxErrors({ file, tree }: Source): Span[] {
  const { parseDiagnostics } = tree as ts.SourceFile & { parseDiagnostics: ts.DiagnosticWithLocation[] };
  return parseDiagnostics.map(({ start, length }) => ({ file, start, end: start + length }));
}

/** A JSON file is a module whose value is its data. */
function lowerJson(file: string, text: string): ModuleSyntax {
  const tree = ts.parseJsonText(file, text);
  const source = new Source(file, tree);
  const [statement] = tree.statements;
  const span = { file, start: 0, end: 0 };
  const value = named(DEFAULT, span);
  const body = [declare(DEFAULT, statement && lowerExpression(source, statement.expression), span)];
  return {
    file,
    text,
    body,
    exports: new Map(),
    starExports: [value],
    value,
    constructions: [],
    errors: syntaxErrors(source),
  };
}

export function lowerModule(file: string, text: string): ModuleSyntax {
  if (file.endsWith(".json")) return lowerJson(file, text);
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const source = new Source(file, ts.createSourceFile(file, text, options));
  const { statements } = source.tree;
  const body = [...statements.flatMap((node) => lowerImport(source, node)), ...lowerBody(source, statements)];
  const { exports, starExports } = lowerExports(source);
  const span = { file, start: 0, end: 0 };
  let value: Expression | undefined;
  if (statements.some((node) => ts.isExportAssignment(node) && node.isExportEquals)) value = named(DEFAULT, span);
  else if (exports.size + starExports.length === 0 && /\bexports\b/.test(text)) {
    value = member(named("module", span), "exports", span);
    const entries = [
      { kind: "property" as const, ...span, key: literal("exports", span), value: named("exports", span) },
    ];
    body.unshift(
      declare("exports", { kind: "object", ...span, entries: [] }, span, false),
      declare("module", { kind: "object", ...span, entries }, span, false),
    );
  }
  const names = constructorNames(body);
  const certain = /["']@langchain\/langgraph(\/web)?["']/.test(text) && !/\bclass\s+StateGraph\b/.test(text);
  const news = source.calls.filter(({ constructs }) => constructs);
  const constructions = [
    ...news.map((call) => ({ callee: call.callee, span: spanOf(call) })),
    ...source.superCalls.map(({ base, span }) => ({ callee: base, span })),
  ]
    .filter(({ callee }) =>
      callee.kind === "member"
        ? callee.key.kind === "constant" && callee.key.value === "StateGraph"
        : callee.kind === "name" && names.has(callee.name),
    )
    .map(({ span }) => ({ span, certain }));
  if (constructions.length === 0) constructions.push(...possibleConstructions(text, news));
  constructions.push(...prebuiltConstructions(text, source.calls));
  return {
    file,
    text,
    body,
    exports,
    starExports: value ? [value] : starExports,
    value,
    unevaluated: source.unevaluated,
    constructions: constructions.sort((a, b) => a.span.start - b.span.start),
    errors: syntaxErrors(source),
  };
}
