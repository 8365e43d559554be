import { ts } from "ts-morph";
import type { TextEdit } from "../../../model/finding";
import type { Graph, Span } from "../../../model/graph";
import { EditedText, expected, quoted } from "../../../model/editing";

/** Leaves out parentheses and type assertions. */
export function unwrap(node: ts.Expression): ts.Expression {
  const wraps =
    ts.isParenthesizedExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node);
  return wraps ? unwrap(node.expression) : node;
}

export function descendants<T extends ts.Node>(root: ts.Node, test: (node: ts.Node) => node is T): T[] {
  const found: T[] = [];
  const visit = (node: ts.Node): void => {
    if (test(node)) found.push(node);
    node.forEachChild(visit);
  };
  visit(root);
  return found;
}

export function property(
  object: ts.ObjectLiteralExpression,
  ...names: string[]
): ts.ObjectLiteralElementLike | undefined {
  return object.properties.find(
    ({ name }) => name && (ts.isIdentifier(name) || ts.isStringLiteral(name)) && names.includes(name.text),
  );
}

export function isIdentifierName(text: string): boolean {
  return /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(text);
}

type Bracketed =
  | ts.ObjectLiteralExpression
  | ts.ArrayLiteralExpression
  | ts.CallExpression
  | ts.NamedImports
  | ts.ObjectBindingPattern;

function itemsOf(list: Bracketed): ts.NodeArray<ts.Node> {
  return ts.isObjectLiteralExpression(list)
    ? list.properties
    : ts.isCallExpression(list)
      ? list.arguments
      : list.elements;
}

/** One parsed file, and edits that follow its quotes and the layout of its lists. */
export class Source extends EditedText {
  readonly tree: ts.SourceFile;

  readonly isTyped: boolean;

  constructor(file: string, text: string) {
    super(file, text);
    this.tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
    this.isTyped = /\.[cm]?tsx?$/.test(file);
  }

  /** The smallest node that covers `span`. */
  at({ start, end }: Span, within: ts.Node = this.tree): ts.Node {
    const child = within.forEachChild((node) => (node.getStart() <= start && end <= node.end ? node : undefined));
    return child ? this.at({ file: this.file, start, end }, child) : within;
  }

  plainBlockAt(span: Span): number | undefined {
    const varies = (node: ts.Node): boolean =>
      ts.isFunctionLike(node)
        ? node.parameters.length > 0 || ts.isMethodDeclaration(node)
        : ts.isIterationStatement(node, false) || ts.isTryStatement(node) || ts.isClassLike(node);
    const isBlock = ({ parent }: ts.Node): boolean =>
      !parent ||
      [ts.isFunctionLike, ts.isIfStatement, ts.isCaseBlock, ts.isConditionalExpression, ts.isBinaryExpression].some(
        (is) => is(parent),
      );
    const node = this.at(span);
    return ts.findAncestor(node, varies) ? undefined : ts.findAncestor(node, isBlock)?.pos;
  }

  /** The schema is written in the graph's construction, or in a constant that only the construction and types use. */
  isPrivateSchema(declaration: Span, graph: Graph): boolean {
    const construction = ts.findAncestor(this.at(graph.span), ts.isNewExpression);
    const isInGraph = (node: ts.Node) => Boolean(ts.findAncestor(node, (outer) => outer === construction));
    const field = this.at(declaration);
    if (isInGraph(field)) return true;
    const variable = ts.findAncestor(field, ts.isVariableDeclaration);
    if (!variable || !ts.isIdentifier(variable.name) || ts.getCombinedModifierFlags(variable) & ts.ModifierFlags.Export)
      return false;
    return descendants(this.tree, ts.isIdentifier)
      .filter((use) => use !== variable.name && use.text === variable.name.getText())
      .every((use) => isInGraph(use) || ts.findAncestor(use, ts.isTypeQueryNode));
  }

  /** The call of one of `methods` that ends where `span` does. */
  call(span: Span, ...methods: string[]): ts.CallExpression & { expression: ts.PropertyAccessExpression } {
    const call = this.at({ ...span, start: span.end - 1 });
    expected(
      ts.isCallExpression(call) &&
        ts.isPropertyAccessExpression(call.expression) &&
        methods.includes(call.expression.name.text),
    );
    return call as ReturnType<Source["call"]>;
  }

  /** The expression itself, or the value of the file's only variable of that name. */
  resolve(expression: ts.Expression): ts.Expression {
    const node = unwrap(expression);
    if (!ts.isIdentifier(node)) return node;
    const [only, ...others] = descendants(this.tree, ts.isVariableDeclaration).filter(
      ({ name }) => name.getText() === node.text,
    );
    return only?.initializer && others.length === 0 ? unwrap(only.initializer) : node;
  }

  string(text: string, quote = descendants(this.tree, ts.isStringLiteral)[0]?.getText()[0]): string {
    return quoted(text, quote);
  }

  key(name: string): string {
    return isIdentifierName(name) ? name : this.string(name);
  }

  /** A semicolon, if the file's statements end with one. */
  get semicolon(): string {
    return this.tree.statements.some((statement) => statement.getText().endsWith(";")) ? ";" : "";
  }

  replace(node: ts.Node, text: string): TextEdit {
    return this.edit(node.getStart(), node.end, text);
  }

  /** Adds items at the end of a list, on lines of their own if the last one has its own. */
  append(list: Bracketed, texts: string[]): TextEdit[] {
    if (texts.length === 0) return [];
    const items = itemsOf(list);
    const last = items.at(-1);
    if (!last) {
      const pad = this.text[list.end - 1] === "}" ? " " : "";
      return [this.insert(items.pos, pad + texts.join(", ") + pad)];
    }
    const gap = this.breakBefore(last.getStart()) ?? " ";
    const added = gap + texts.join(`,${gap}`);
    const after = items.hasTrailingComma ? items.end : last.end;
    // A comment at the end of the line stays with its item.
    const comment = gap === " " ? 0 : (/^[ \t]*\/\/.*/.exec(this.text.slice(after))?.[0].length ?? 0);
    if (items.hasTrailingComma) return [this.insert(after + comment, `${added},`)];
    return [this.edit(after, after + comment, `,${this.text.slice(after, after + comment)}${added}`)];
  }

  /** Takes an item out of its list, with its comma. */
  removeItem(item: ts.Node): TextEdit {
    const items = itemsOf(item.parent as Bracketed);
    const index = items.indexOf(item);
    const comma = /^\s*,[ \t]*/.exec(this.text.slice(item.end))?.[0].length;
    if (items.length === 1) return this.edit(items.pos, item.parent.end - 1, "");
    if (comma !== undefined) return this.remove(item.getStart(), item.end + comma);
    const before = items[index - 1]!.end;
    return /^\s*,\s*$/.test(this.text.slice(before, item.getStart()))
      ? this.edit(before, item.end, "")
      : this.remove(item.getStart(), item.end);
  }

  removeStatement(statement: ts.Statement): TextEdit {
    return "statements" in statement.parent
      ? this.remove(statement.getStart(), statement.end)
      : this.replace(statement, "{}");
  }
}
