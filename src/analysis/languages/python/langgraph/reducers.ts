// Finds the reducer among the items of `Annotated`. LangGraph uses only the last item, which needs two parameters.
import { counted } from "../../../../common/wording";
import type { Machine } from "../../../interpreter/core/machine";
import { type Call, type FunctionValue, type Leaf, Native, textOf, type Value } from "../../../interpreter/core/values";
import { singleValue } from "../../../interpreter/operations/choices";
import { type Field, type Given, KnownReducer } from "../../../langgraph/api/values";
import type { ReducerFault, ReducerKind, Span, ValueType } from "../../../model/graph";
import { spanOf } from "../../../model/span";
import { isType, Type } from "../builtins/types";

/** A built-in function that people write as a reducer, rightly or wrongly. */
export class BuiltinReducer extends Native {
  constructor(
    readonly name: string,
    run?: (call: Call) => Value,
  ) {
    super();
    if (run) this.call = run;
  }
}

/** A name that tutorials import from a module that has no such thing. */
export class MissingExport extends Native {
  constructor(
    readonly name: string,
    readonly module: string,
  ) {
    super();
  }
}

/** One of LangGraph's channel classes, or an instance of one. */
export class ChannelClass extends Native {
  constructor(
    private readonly merge: ReducerKind | Given,
    private readonly takesReducerAt?: number,
  ) {
    super();
  }

  override call({ args, spans, span }: Call): Value {
    const index = this.takesReducerAt ?? -1;
    const value = args[index];
    return value ? new ChannelClass({ value, span: spans[index] ?? span }) : this;
  }

  reducerAt(span: Span): Given | undefined {
    if (typeof this.merge !== "string") return this.merge;
    return this.merge === "none" ? undefined : { value: new KnownReducer(this.merge), span };
  }
}

/** A word that names a way to merge, where any other string is a description. */
const NAMES_A_REDUCER =
  /^((operator|op)\.\w+|\+|i?add|add_?messages|append|extend|concat(enate)?|sum|merge|accumulate|union|or_|max|min|(merge|reduce|add|append)_\w+|\w+_reducer)$/i;

type Fault = Omit<ReducerFault, "span">;

/** The key's type, and the name of its class where that is built in. */
export interface KeyType {
  type: ValueType;
  name?: string;
}

/** The stock reducer that suits a key's type. */
function reducerForType({ type, name }: KeyType): Pick<Fault, "meant" | "advice"> {
  if (type === "messages") return { meant: "messages", advice: "Use `add_messages`, from `langgraph.graph`." };
  if (type === "object" || name === "set") return { meant: "merge", advice: "Use `operator.or_`." };
  return { meant: type === "list" ? "append" : "sum", advice: "Use `operator.add`." };
}

/** The reducer that a wrongly written `word` was meant to be. */
function intendedReducer(word: string, keyType: KeyType): Pick<Fault, "meant" | "advice"> {
  if (word === "max") return { meant: word, advice: "Use `lambda old, new: max(old, new)`." };
  if (word === "min")
    return {
      meant: word,
      advice: "Use `lambda old, new: min(old, new)`, on an `Optional` type so that it does not start from 0.",
    };
  return reducerForType(/add_?messages/i.test(word) ? { type: "messages" } : keyType);
}

function builtinFault(name: string, keyType: KeyType): Fault | undefined {
  const right = intendedReducer(name, keyType);
  if (name === "sum")
    return {
      kind: "throws",
      detail: "`sum(old, update)` adds up the items of the old value, and throws TypeError",
      ...right,
    };
  if (name.startsWith("list."))
    return { kind: "returns-nothing", detail: `\`${name}\` returns None, so the key loses its value`, ...right };
  if (!name.startsWith("operator.")) {
    return {
      kind: "wrong-arity",
      detail: `\`${name}\` does not declare two parameters, so \`StateGraph\` throws ValueError`,
      ...right,
    };
  }
  const joins = name.endsWith("or_") || name.endsWith("ior");
  const fails = joins
    ? keyType.name === "list" || keyType.name === "str"
    : keyType.name === "dict" || keyType.name === "set";
  return fails ? { kind: "throws", detail: `\`${name}\` throws TypeError on a ${keyType.name}`, ...right } : undefined;
}

/** The number of parameters that can be given by position, which is what LangGraph counts. */
function arityOf(action: FunctionValue): number {
  const { syntax, self, preset } = action;
  const positional = (action.wraps ?? action).syntax.parameters.filter(
    ({ collects, namedOnly }) => !collects && !namedOnly,
  );
  const keyword = positional.findIndex(
    ({ target }) => target.kind === "name" && preset?.named?.entries.has(target.name),
  );
  return (
    (keyword < 0 ? positional.length : keyword) - Number(Boolean(self && syntax.receiver)) - (preset?.args.length ?? 0)
  );
}

function faultOf(action: Leaf, keyType: KeyType): Fault | undefined {
  if (action instanceof BuiltinReducer) return builtinFault(action.name, keyType);
  if (isType(action, "list", "dict", "set", "tuple", "int", "str")) return builtinFault(action.name, keyType);
  if (action instanceof MissingExport) {
    const detail = `\`${action.module}\` has no \`${action.name}\`, so the import throws ImportError`;
    return { kind: "throws", detail, missingImport: action.name, ...intendedReducer(action.name, keyType) };
  }
  if (action.kind !== "function") return undefined;
  if (action.syntax.async)
    return { kind: "async", detail: "it is async, so a coroutine is stored in place of the value" };
  const arity = arityOf(action);
  const detail = `it has ${counted(arity, "positional parameter")}, so \`StateGraph\` throws ValueError`;
  return arity === 2 ? undefined : { kind: "wrong-arity", detail };
}

export function looksLikeReducer(value: Leaf | undefined): boolean {
  if (value?.kind === "function") return arityOf(value) === 2;
  return value instanceof BuiltinReducer || value instanceof KnownReducer || value instanceof MissingExport;
}

/** A reducer that is written where LangGraph does not look. */
export function ignored(
  m: Machine,
  { value, span }: Given,
  keyType: KeyType,
  why: string,
  advice: string,
): Pick<Field, "faults"> {
  const action = singleValue(m, value);
  const isMisplaced = action !== undefined && !faultOf(action, keyType);
  const detail = `${why}, so each write replaces the value`;
  return { faults: [{ kind: "ignored", span: spanOf(span), detail, meant: "none", isMisplaced, advice }] };
}

export function reducerIn(m: Machine, metadata: Given[], keyType: KeyType): Pick<Field, "reducer" | "faults"> {
  const items = metadata.map((given) => ({ ...given, leaf: singleValue(m, given.value) }));
  for (const { leaf, span } of items) if (leaf instanceof ChannelClass) return { reducer: leaf.reducerAt(span) };
  const last = items.at(-1);
  if (!last) return {};
  const { leaf, value } = last;
  const span = spanOf(last.span);
  const fault = leaf && faultOf(leaf, keyType);
  if (fault) return { reducer: { value: new KnownReducer("opaque"), span }, faults: [{ ...fault, span }] };
  const isData = leaf && (leaf instanceof Type || ["constant", "list", "object"].includes(leaf.kind));
  if (!isData) return { reducer: { value, span } };
  const earlier = items.findLast((item) => looksLikeReducer(item.leaf));
  if (earlier) return ignored(m, earlier, keyType, "only the last item of `Annotated` counts", "Put the reducer last.");
  const word = textOf(leaf)?.trim() ?? "";
  if (!NAMES_A_REDUCER.test(word)) return {};
  const detail = "it is a string, which LangGraph ignores, so each write replaces the value";
  return { faults: [{ kind: "ignored", span, detail, ...intendedReducer(word, keyType) }] };
}
