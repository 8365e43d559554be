import type { TextEdit } from "../../../model/finding";
import type { Graph, Span } from "../../../model/graph";
import { EditedText, expected, quoted } from "../../../model/editing";
import { child, descendants, type Node, parse, type Range, SCOPES } from "../lowering/tree";

const KEYWORDS =
  /^(False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;

export function isIdentifierName(text: string): boolean {
  return /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(text) && !KEYWORDS.test(text);
}

/** Leaves out parentheses, and the grammar's wrapper around a type. */
export function unwrap(node: Node): Node {
  const [inner] = node.children;
  return inner && (node.type === "parenthesized_expression" || node.type === "type") ? unwrap(inner) : node;
}

/** The node itself or the nearest one around it of these types. */
export function enclosing(node: Node | undefined, types: RegExp): Node | undefined {
  return !node || types.test(node.type) ? node : enclosing(node.parent, types);
}

export interface MethodCall {
  call: Node;
  receiver: Node;
  method: string;
  dot: number;
  /** The argument list. */
  list: Node;
}

/** `head[items]`. `list` is the node whose brackets hold the items. */
export interface Subscript {
  head: string;
  list: Node;
  items: Node[];
}

export class Source extends EditedText {
  readonly root: Node;

  constructor(file: string, text: string) {
    super(file, text);
    this.root = parse(text).root;
  }

  textOf(node: Range | undefined): string {
    return node ? this.text.slice(node.start, node.end) : "";
  }

  nameOf(node: Node | undefined): string {
    return this.textOf(node).normalize("NFKC");
  }

  /** The smallest node that covers `range`. */
  at(range: Range, within = this.root): Node {
    const inner = within.children.find(({ start, end }) => start <= range.start && range.end <= end);
    return inner ? this.at(range, inner) : within;
  }

  plainBlockAt(span: Span): number | undefined {
    // A `with` may suppress an error, as a `try` does.
    const varying = /^((for|while|try|with)_statement|class_definition|\w+_comprehension|generator_expression)$/;
    for (let node: Node | undefined = this.at(span); node; node = node.parent) {
      if (varying.test(node.type) || child(node, "parameters")?.children.length) return undefined;
    }
    return enclosing(this.at(span), /^(block|lambda|conditional_expression|boolean_operator)$/)?.start ?? -1;
  }

  /** Python has no private names, but nothing can import from a module that invokes a failing graph as it loads. */
  isPrivateSchema(_declaration: Span, { compilations }: Graph): boolean {
    return compilations
      .flatMap(({ invocations }) => invocations)
      .some(
        ({ span }) =>
          span.file === this.file &&
          this.plainBlockAt(span) === -1 &&
          this.methodCall(this.at({ start: span.end - 1, end: span.end }).parent)?.method === "invoke",
      );
  }

  methodCall(call: Node | undefined): MethodCall | undefined {
    const callee = call?.type === "call" ? child(call, "function") : undefined;
    const [receiver, name] = callee?.type === "attribute" ? callee.children : [];
    const list = child(call, "arguments");
    if (!call || !receiver || list?.type !== "argument_list") return undefined;
    return { call, receiver, method: this.nameOf(name), dot: callee!.tokens[0]!.start, list };
  }

  /** The call of one of `methods` that ends where `span` does. */
  call(span: Span, ...methods: string[]): MethodCall {
    const call = this.methodCall(this.at({ start: span.end - 1, end: span.end }).parent);
    return expected(call && methods.includes(call.method) && call);
  }

  /** An argument that may be given by name, or else by position. */
  argument(list: Node, name: string, index = -1): Node | undefined {
    const named = list.children.find((each) => this.nameOf(child(each, "name")) === name);
    const positional = list.children[index];
    return named
      ? child(named, "value")
      : positional && !/^keyword_argument$|_splat$/.test(positional.type)
        ? positional
        : undefined;
  }

  /** Splits `head[items]`, and drops the module from `head`. */
  subscript(node: Node | undefined): Subscript | undefined {
    const [first, second] = node?.children ?? [];
    const head = this.textOf(first).replace(/^(\w+\.)+/, "");
    if (node?.type === "generic_type" && second) return { head, list: second, items: second.children };
    return node?.type === "subscript" ? { head, list: node, items: node.children.slice(1) } : undefined;
  }

  /** The text of a string that has no escapes or fields. */
  stringValue(node: Node | undefined): string | undefined {
    const parts = node?.type === "string" ? node.children.slice(1, -1) : undefined;
    return parts?.every(({ type, children }) => type === "string_content" && children.length === 0)
      ? this.textOf(parts[0])
      : undefined;
  }

  /** The uses of a variable's name in a scope, its assignments included. */
  uses(name: string, scope: Node): Node[] {
    const isLabel = ({ field, parent }: Node) =>
      field === "attribute" || (field === "name" && parent?.type === "keyword_argument");
    return descendants(scope, /^identifier$/).filter((node) => this.nameOf(node) === name && !isLabel(node));
  }

  /** The expression itself, or the value of the variable that it names, if that is assigned only once. */
  resolve(expression: Node): Node {
    const node = unwrap(expression);
    if (node.type !== "identifier") return node;
    const isTarget = ({ field, parent }: Node) => field === "left" && parent?.type === "assignment";
    const assignments = (scope: Node) => this.uses(this.nameOf(node), scope).filter(isTarget);
    const local = assignments(enclosing(node, SCOPES) ?? this.root);
    const [only, ...others] =
      local.length > 0 ? local : assignments(this.root).filter((each) => !enclosing(each, SCOPES));
    const value = others.length === 0 ? child(only?.parent, "right") : undefined;
    return value ? unwrap(value) : node;
  }

  string(
    text: string,
    like = descendants(this.root, /^string_end$/).find(({ start, end }) => end - start === 1),
  ): string {
    return quoted(text, this.textOf(like).at(-1));
  }

  replace({ start, end }: Range, text: string): TextEdit {
    return this.edit(start, end, text);
  }

  /** The offset past a comment that ends the line, if one follows `at`. */
  pastComment(at: number): number {
    // The grammar counts a comment, with the carriage return after it, as part of the block that it ends.
    if (this.text[at - 1] === "\r") return at - 1;
    return at + (/^[ \t]*#.*/.exec(this.text.slice(at))?.[0].length ?? 0);
  }

  private commaAfter(item: Node): Node | undefined {
    const next = item.parent?.tokens.find(({ start }) => start >= item.end);
    return next?.type === "," ? next : undefined;
  }

  /** Adds items at the end of a list, on lines of their own if the last one has its own. */
  append(list: Node, texts: string[]): TextEdit[] {
    if (texts.length === 0) return [];
    const last = list.children.at(-1);
    if (!last) return [this.insert(list.start + 1, texts.join(", "))];
    const isBracketed = list.tokens.some(({ type }) => /^[([{]$/.test(type));
    const gap = (isBracketed && this.breakBefore(last.start)) || " ";
    const added = gap + texts.join(`,${gap}`);
    const comma = this.commaAfter(last);
    const after = (comma ?? last).end;
    // A comment at the end of the line stays with its item.
    const end = gap === " " ? after : this.pastComment(after);
    return [comma ? this.insert(end, `${added},`) : this.edit(after, end, `,${this.text.slice(after, end)}${added}`)];
  }

  /** Takes an item out of its list, with its comma. */
  removeItem(item: Node): TextEdit {
    const list = expected(item.parent);
    const comma = this.commaAfter(item);
    const before = list.children[list.children.indexOf(item) - 1];
    const isLast = item === list.children.at(-1);
    if (isLast && !before) return this.edit(list.start + 1, list.end - 1, "");
    if (before && !comma && /^\s*,\s*$/.test(this.text.slice(before.end, item.start)))
      return this.edit(before.end, item.end, "");
    const end = (comma ?? item).end;
    return this.remove(item.start, end + /^[ \t]*/.exec(this.text.slice(end))![0].length);
  }

  /** A block cannot be empty, and a line cannot start with a semicolon. */
  removeStatement(statement: Node): TextEdit {
    const isAlone = statement.parent?.type === "block" && statement.parent.children.length === 1;
    const sharesLine = this.breakBefore(statement.start) === undefined || /^\s*;/.test(this.text.slice(statement.end));
    return isAlone || sharesLine ? this.replace(statement, "pass") : this.remove(statement.start, statement.end);
  }

  /** A line break that indents one level deeper than `statement`, which is in a block. */
  breakInside(statement: Node): string {
    const own = expected(this.breakBefore(statement.start));
    const outer = expected(this.breakBefore(expected(statement.parent?.parent).start));
    return own + own.slice(outer.length);
  }

  /** Adds a statement after another, in the same block. */
  insertAfter(statement: Node, text: string): TextEdit {
    return this.insert(this.pastComment(statement.end), expected(this.breakBefore(statement.start)) + text);
  }
}
