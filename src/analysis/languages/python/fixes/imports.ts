import type { TextEdit } from "../../../model/finding";
import { END, START } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf } from "../../../model/edit-intent";
import { type Imported, importedBy, IMPORTS } from "../lowering/imports";
import { descendants, type Node, SCOPES } from "../lowering/tree";
import type { Source } from "./source";

const HOMES = {
  Annotated: "typing",
  Any: "typing",
  Optional: "typing",
  Command: "langgraph.types",
  Overwrite: "langgraph.types",
  InMemorySaver: "langgraph.checkpoint.memory",
  GraphBubbleUp: "langgraph.errors",
  RunnableConfig: "langchain_core.runnables",
  BaseStore: "langgraph.store.base",
  StreamWriter: "langgraph.types",
  hook_config: "langchain.agents.middleware",
  END: "langgraph.graph",
  START: "langgraph.graph",
  add_messages: "langgraph.graph",
};

/** An expression, with the edits that import what it needs. */
export type Spelling = [text: string, imports: TextEdit[]];

/** What is imported before `use`, outside any function or `if`. */
function importsBefore(source: Source, use: number): Imported[] {
  return descendants(source.root, IMPORTS, /_definition$|^if_statement$/)
    .filter(({ end }) => end <= use)
    .flatMap((statement) => importedBy(source, statement));
}

function addStatement(source: Source, module: string, text: string): TextEdit {
  const statements = source.root.children.filter(
    ({ type, children }) =>
      type !== "future_import_statement" && !(type === "expression_statement" && children[0]?.type === "string"),
  );
  const length = statements.findIndex(({ type }) => !IMPORTS.test(type));
  const head = statements.slice(0, Math.max(length, 0));
  const isLibrary = module.startsWith("langgraph");
  const next = isLibrary ? head.find((each) => /^\w+\s+langgraph/.test(source.textOf(each))) : head[0];
  if (next) return source.insert(next.start, text + source.newline);
  const last = head.at(-1);
  return last
    ? source.insertAfter(last, text)
    : source.insert(expected(statements[0]).start, text + source.newline.repeat(2));
}

function expectFree(source: Source, name: string, use: number, replaced?: Imported): void {
  const isBound = ({ field, parent }: Node) =>
    field === "left" || (field === "name" && SCOPES.test(parent?.type ?? ""));
  const isImported = importsBefore(source, use).some(({ local, node }) => local === name && node !== replaced?.node);
  expected(
    !isImported &&
      !source.uses(name, source.root).some((node) => isBound(node) && node.parent?.type !== "binary_operator"),
  );
}

export function removeImport(source: Source, { node }: Imported): TextEdit {
  const statement = expected(node.parent);
  return importedBy(source, statement).length === 1 ? source.removeStatement(statement) : source.removeItem(node);
}

export function findImport(source: Source, local: string, use: number): Imported | undefined {
  return importsBefore(source, use).findLast((each) => each.local === local);
}

/** An expression for `name` at the offset `use`, and the edits that import it and remove the import `replaced`. */
export function imported(source: Source, name: keyof typeof HOMES, use: number, replaced?: Imported): Spelling {
  const module = HOMES[name];
  const all = importsBefore(source, use).filter(({ node }) => node !== replaced?.node);
  const removal = replaced ? [removeImport(source, replaced)] : [];
  const present = all.find((each) => each.name === name);
  if (present) return [present.local, removal];
  expectFree(source, name, use, replaced);
  if (replaced?.specifier === module) return [name, [source.replace(replaced.node, name)]];
  const sibling = all.find((each) => each.name && each.specifier === module)?.node.parent;
  const edits = sibling
    ? source.append(sibling, [name])
    : [addStatement(source, module, `from ${module} import ${name}`)];
  return [name, [...edits, ...removal]];
}

/** A function of the module `operator`. */
export function operator(source: Source, name: string, use: number): Spelling {
  const all = importsBefore(source, use).filter(({ specifier }) => specifier === "operator");
  const present = all.find((each) => each.name === name) ?? all.find((each) => !each.name);
  if (present) return [present.name ? present.local : `${present.local}.${name}`, []];
  expectFree(source, "operator", use);
  return [`operator.${name}`, [addStatement(source, "operator", "import operator")]];
}

export function correctImport(source: Source, { name: { span } }: IntentOf<"correct-import">): TextEdit[] {
  const wrong = expected(importsBefore(source, Infinity).find(({ node }) => node.start === span.start));
  const uses = source.uses(wrong.local, source.root).filter(({ start }) => start >= span.end);
  if (uses.length === 0) return [removeImport(source, wrong)];
  const isMessages = wrong.name === "add_messages";
  const use = expected(wrong.node.parent).end;
  const [text, imports] = isMessages ? imported(source, "add_messages", use, wrong) : operator(source, "add", use);
  const renamed = text === wrong.local ? [] : uses.map((node) => source.replace(node, text));
  return [...imports, ...(isMessages ? [] : [removeImport(source, wrong)]), ...renamed];
}

/** A node's name as an expression. */
export function nodeName(source: Source, name: string, use: number, like?: Node): Spelling {
  if (name === END || name === START) return imported(source, name === END ? "END" : "START", use);
  return [source.string(name, like), []];
}
