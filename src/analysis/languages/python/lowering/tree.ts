// Python's syntax tree as plain data. The parser's own trees live in WebAssembly memory, so none outlasts `parse`.
import type { Parser, TreeCursor } from "@vscode/tree-sitter-wasm";
import { respell } from "./respell";

export interface Range {
  start: number;
  end: number;
}

export interface Node extends Range {
  /** The grammar's name for the node. A token's type is its text. */
  type: string;
  /** The node's role in its parent. */
  field?: string;
  parent?: Node;
  children: Node[];
  /** The node's own keywords, operators and punctuation. */
  tokens: Node[];
}

export interface Tree {
  root: Node;
  errors: Range[];
}

let loading: Promise<Parser> | undefined;
let parser: Parser | undefined;

export async function loadParser(): Promise<void> {
  parser = await (loading ??= import("./grammar").then(({ createParser }) => createParser()));
}

function copy(cursor: TreeCursor, parent: Node | undefined, offset: number): Node {
  const field = cursor.currentFieldName ?? undefined;
  const [start, end] = [cursor.startIndex + offset, cursor.endIndex + offset];
  return { type: cursor.nodeType, field, parent, start, end, children: [], tokens: [] };
}

/** `offset` is where `text` starts in its file. `loadParser` must have finished. */
export function parse(text: string, offset = 0): Tree {
  // Python ends a line at a lone carriage return too, and the grammar does not.
  const lines = text.replace(/\r(?!\n)/g, "\n");
  const tree = parseExactly(lines, offset);
  if (tree.errors.length === 0) return tree;
  // Code with a real error is best read as it is written: an unclosed bracket would join all the lines after it.
  const respelt = respell(lines);
  const second = respelt === lines ? tree : parseExactly(respelt, offset);
  return second.errors.length === 0 ? second : tree;
}

function parseExactly(text: string, offset: number): Tree {
  const tree = parser?.parse(text);
  if (!tree) throw new Error("The Python parser is not loaded.");
  const cursor = tree.walk();
  try {
    const { hasError } = tree.rootNode;
    const root = copy(cursor, undefined, offset);
    const errors: Range[] = [];
    let parent = cursor.gotoFirstChild() ? root : undefined;
    while (parent) {
      const node = copy(cursor, parent, offset);
      const isNamed = cursor.nodeIsNamed;
      if (hasError && (node.type === "ERROR" || cursor.nodeIsMissing)) errors.push(node);
      if (!isNamed) parent.tokens.push(node);
      else if (node.type !== "comment" && node.type !== "line_continuation") parent.children.push(node);
      if (isNamed && cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
      // The grammar accepts a colon with nothing under it, which Python does not.
      if (node.type === "block") errors.push(node);
      while (parent && !cursor.gotoNextSibling()) parent = cursor.gotoParent() ? parent.parent : undefined;
    }
    return { root, errors: hasError && errors.length === 0 ? [root] : errors };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

export function child(node: Node | undefined, field: string): Node | undefined {
  return node?.children.find((each) => each.field === field);
}

export function childrenIn(node: Node, field: string): Node[] {
  return node.children.filter((each) => each.field === field);
}

export function hasToken(node: Node, type: string): boolean {
  return node.tokens.some((token) => token.type === type);
}

/** All nodes of these types below `root`, without looking inside those that `closed` matches. */
export function descendants(root: Node, types: RegExp, closed?: RegExp): Node[] {
  const found: Node[] = [];
  const pending = root.children.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (types.test(node.type)) found.push(node);
    if (!closed?.test(node.type)) for (const each of node.children.toReversed()) pending.push(each);
  }
  return found;
}

/** The nodes that begin a scope of their own. */
export const SCOPES = /^(function_definition|lambda|class_definition)$/;
