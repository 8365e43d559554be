import { ts } from "ts-morph";
import type { TextEdit } from "../../../model/finding";
import { expected } from "../../../model/editing";
import { descendants, type Source } from "./source";

export const LANGGRAPH = "@langchain/langgraph";

interface Import {
  statement: ts.Statement;
  module: string;
  bindings?: ts.NamedImportBindings | ts.BindingName;
}

function importsOf({ tree }: Source): Import[] {
  return tree.statements.flatMap((statement): Import[] => {
    if (ts.isImportDeclaration(statement) && ts.isStringLiteral(statement.moduleSpecifier)) {
      const clause = ts.isTypeOnlyImportDeclaration(statement.importClause ?? statement)
        ? undefined
        : statement.importClause;
      return [{ statement, module: statement.moduleSpecifier.text, bindings: clause?.namedBindings ?? clause?.name }];
    }
    if (!ts.isVariableStatement(statement)) return [];
    return statement.declarationList.declarations.flatMap(({ name, initializer }) => {
      const required =
        initializer && ts.isCallExpression(initializer) && initializer.expression.getText() === "require";
      const module = required ? initializer.arguments[0] : undefined;
      return module && ts.isStringLiteral(module) ? [{ statement, module: module.text, bindings: name }] : [];
    });
  });
}

function bindingsFrom(source: Source, wanted: string): NonNullable<Import["bindings"]>[] {
  const matching = importsOf(source).filter(({ module }) =>
    [wanted, `${wanted}/web`, `${wanted}/v3`, `${wanted}/v4`].includes(module),
  );
  return matching.flatMap(({ bindings }) => bindings ?? []);
}

function isList(bindings: ts.Node): bindings is ts.NamedImports | ts.ObjectBindingPattern {
  return ts.isNamedImports(bindings) || ts.isObjectBindingPattern(bindings);
}

/** The expression by which the file refers to the export `name` of `module`, if it imports that. */
export function spellingOf(source: Source, name: string, module = LANGGRAPH): string | undefined {
  const all = bindingsFrom(source, module);
  const named = all
    .filter(isList)
    .flatMap(({ elements }): readonly (ts.ImportSpecifier | ts.BindingElement)[] => elements)
    .find(
      (element) =>
        (element.propertyName ?? element.name).getText() === name && !ts.isTypeOnlyImportDeclaration(element),
    );
  if (named) return named.name.getText();
  const whole = all.find((bindings) => !isList(bindings));
  const namespace = whole && (ts.isNamespaceImport(whole) ? whole.name : whole).getText();
  return namespace && (namespace === name ? name : `${namespace}.${name}`);
}

/** An expression for the export `name` of `module`, and the edits that import it. */
export function imported(source: Source, name: string, module = LANGGRAPH): [string, TextEdit[]] {
  const spelling = spellingOf(source, name, module);
  if (spelling) return [spelling, []];

  const uses = descendants(source.tree, ts.isIdentifier).filter(({ text }) => text === name);
  const declaration = uses.find(
    (use) => ts.getNameOfDeclaration(use.parent as ts.Declaration) === use && !ts.isPropertyAssignment(use.parent),
  )?.parent;
  if (declaration && ts.isImportSpecifier(declaration) && declaration.isTypeOnly)
    return [name, [source.replace(declaration, name)]];
  expected(!declaration);

  const list = bindingsFrom(source, module).find(isList);
  if (list) return [name, source.append(list, [name])];
  const last = importsOf(source).at(-1)?.statement;
  const line = (last ? ts.isImportDeclaration(last) : ts.isExternalModule(source.tree))
    ? `import { ${name} } from ${source.string(module)}${source.semicolon}`
    : `const { ${name} } = require(${source.string(module)})${source.semicolon}`;
  if (!last) return [name, [source.insert(expected(source.tree.statements[0]).getStart(), line + source.newline)]];
  const comment = /^[ \t]*\/\/.*/.exec(source.text.slice(last.end))?.[0] ?? "";
  return [name, [source.insert(last.end + comment.length, source.newline + line)]];
}
