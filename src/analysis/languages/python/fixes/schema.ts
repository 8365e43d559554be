import type { TextEdit } from "../../../model/finding";
import type { Channel, Span, ValueType } from "../../../model/graph";
import { expected } from "../../../model/editing";
import type { IntentOf, Reducer } from "../../../model/edit-intent";
import { contains } from "../../../model/span";
import type { Imported } from "../lowering/imports";
import { child, type Node } from "../lowering/tree";
import { findImport, imported, operator, removeImport, type Spelling } from "./imports";
import { enclosing, isIdentifierName, type Source, type Subscript, unwrap } from "./source";

const TYPES: Record<Exclude<ValueType, "other">, string> = {
  list: "list",
  messages: "list",
  object: "dict",
  number: "float",
  string: "str",
  boolean: "bool",
};

const STARTS_EMPTY = /^(\w+\.)?(Annotated\[\s*)?(list|set|dict|int|float|Sequence|Mapping)\b(?!.*\|\s*None\s*(,|$))/is;

/** An annotated assignment in a class, or an entry in a call of `TypedDict`. */
function declarationOf(source: Source, { declaration, style }: Channel): Node {
  const node = source.at(declaration);
  return expected(style !== "built-in" && /^(assignment|pair|keyword_argument)$/.test(node.type) && node);
}

function spell(source: Source, reducer: Reducer, type: Node, replaced?: Imported): Spelling {
  if (reducer === "messages") return imported(source, "add_messages", type.start, replaced);
  const text = source.textOf(type);
  const empty = {
    append: "[]",
    sum: /\bstr\b/.test(text) ? source.string("") : "0",
    merge: /^\W*(\w+\[)?set\b/i.test(text) ? "set()" : "{}",
    union: "set()",
  };
  const joins = reducer === "merge" || reducer === "union";
  const sign = joins ? "|" : "+";
  let spelling: Spelling;
  if (reducer === "replace") spelling = ["lambda old, new: new", []];
  else if (/^(\w+\.)?Optional\[|\|\s*None$/.test(text))
    spelling = [`lambda old, new: (old or ${empty[reducer]}) ${sign} (new or ${empty[reducer]})`, []];
  else spelling = operator(source, joins ? "or_" : "add", type.start);
  return replaced ? [spelling[0], [...spelling[1], removeImport(source, replaced)]] : spelling;
}

/** The `Annotated[…]` of which `item` is one of the items after the type. */
function annotatedAround(source: Source, item: Node): (Subscript & { node: Node }) | undefined {
  const node = enclosing(item.parent, /^(generic_type|subscript)$/);
  const form = source.subscript(node);
  return node && form?.items.slice(1).some((each) => unwrap(each) === item) ? { ...form, node } : undefined;
}

/** Replaces a reducer. If the old one was imported from a module that lacks it, that import is removed too. */
function replaceReducer(source: Source, old: Node, reducer: Reducer): TextEdit[] {
  const type = expected(annotatedAround(source, old)?.items[0]);
  const origin = old.type === "identifier" ? findImport(source, source.nameOf(old), old.start) : undefined;
  const isMissing = origin && /^lang(graph|chain)/.test(origin.specifier);
  const isNeeded = origin?.name !== "add_messages" && source.uses(source.nameOf(old), source.root).length > 2;
  const [text, imports] = spell(source, reducer, type, isMissing && !isNeeded ? origin : undefined);
  return text === source.textOf(old) ? imports : [...imports, source.replace(old, text)];
}

function typeIn(source: Source, channel: Channel): Node {
  const declaration = declarationOf(source, channel);
  return unwrap(expected(child(declaration, "type") ?? child(declaration, "value")));
}

export function keepExtreme(source: Source, { reducer, extreme }: IntentOf<"keep-extreme">): TextEdit[] {
  const old = source.at(reducer);
  const edit = source.replace(old, `lambda old, new: ${extreme}(old, new)`);
  const type = expected(annotatedAround(source, old)?.items[0]);
  if (extreme === "max" || !/^(int|float|str)$/.test(source.textOf(type))) return [edit];
  // The key would start as 0, and stay there.
  const [Optional, imports] = imported(source, "Optional", type.start);
  return [...imports, source.replace(type, `${Optional}[${source.textOf(type)}]`), edit];
}

export function moveReducer(
  _schema: Source,
  { channel, reducer: span }: IntentOf<"move-reducer">,
  open: (span: Span) => Source,
): TextEdit[] {
  const source = open(span);
  const reducer = source.at(span);
  const alias = enclosing(reducer, /^(type_alias_statement|assignment|pair|keyword_argument)$/);
  if (alias?.type === "type_alias_statement") {
    const name = unwrap(expected(alias.children[0]));
    return [source.edit(alias.start, expected(name.type === "identifier" && name).start, "")];
  }
  const type = contains(channel.declaration, span) ? typeIn(source, channel) : unwrap(expected(child(alias, "right")));
  const { node, items } = expected(annotatedAround(source, reducer));
  const item = expected(items.find((each) => unwrap(each) === reducer));
  const text = source.textOf(reducer);
  const removal = items.length > 2 ? source.removeItem(item) : source.replace(node, source.textOf(items[0]));
  const outer = source.subscript(type);
  if (outer?.head === "Annotated") return [removal, ...source.append(outer.list, [text])];
  const inner =
    source.text.slice(type.start, removal.span.start) + removal.text + source.text.slice(removal.span.end, type.end);
  return [source.replace(type, `${source.textOf(node.children[0])}[${inner}, ${text}]`)];
}

export function setReducer(
  source: Source,
  { channel, reducer, overwritten }: IntentOf<"set-reducer">,
  open: (span: Span) => Source,
): TextEdit[] {
  const type = typeIn(source, channel);
  // A key of any other type starts with no value, and LangGraph then stores the `Overwrite` object itself.
  expected(!overwritten || STARTS_EMPTY.test(source.textOf(type)));
  const old = channel.reducer.span ?? channel.reducer.faults[0]?.span;
  if (old) {
    const home = old.file === source.file ? source : open(old);
    return replaceReducer(home, home.at(old), reducer);
  }
  const outer = source.subscript(type);
  const isAnnotated = outer?.head === "Annotated";
  const [text, imports] = spell(source, reducer, isAnnotated ? expected(outer.items[0]) : type);
  if (isAnnotated) return [...imports, ...source.append(outer.list, [text])];
  const [Annotated, more] = imported(source, "Annotated", type.start);
  const quoted = source.stringValue(type);
  const annotated = `${Annotated}[${quoted ?? source.textOf(type)}, ${text}]`;
  return [...imports, ...more, source.replace(type, quoted === undefined ? annotated : source.string(annotated, type))];
}

export function declareKeys(source: Source, { after, keys }: IntentOf<"declare-keys">): TextEdit[] {
  const declaration = declarationOf(source, after);
  const needsAny = keys.some(({ type }) => type === "other");
  const [any, imports] = needsAny ? imported(source, "Any", declaration.start) : ["", []];
  const textOf = (type: ValueType): string => (type === "other" ? any : TYPES[type]);
  if (declaration.type === "pair") {
    const pairs = keys.map(({ key, type }) => `${source.string(key)}: ${textOf(type)}`);
    return [...imports, ...source.append(expected(declaration.parent), pairs)];
  }
  expected(keys.every(({ key }) => isIdentifierName(key)) && declaration.type === "assignment");
  const fields = expected(declaration.parent?.parent).children.filter(({ children }) => child(children[0], "type"));
  const added = keys.map(({ key, type }) => {
    // A dataclass or a model is made from the state so far, so a key that is written later needs a default.
    const optional = after.style !== "record" ? "" : type === "other" ? " = None" : " | None = None";
    return source.insertAfter(expected(fields.at(-1)), `${key}: ${textOf(type)}${optional}`);
  });
  return [...imports, ...added];
}
