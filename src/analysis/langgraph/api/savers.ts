// LangGraph's checkpointers, and the values that people mistake for one.
import type { Frame, Machine } from "../../interpreter/core/machine";
import type { Scope } from "../../interpreter/core/scope";
import {
  builtin,
  type Call,
  type Creation,
  type Leaf,
  leavesOf,
  Native,
  type Value,
} from "../../interpreter/core/values";
import { singleValue } from "../../interpreter/operations/choices";
import { lineage } from "../../interpreter/operations/class-members";
import type { Span } from "../../model/graph";
import type { InvalidCheckpointer, Saver } from "../../model/running";
import { sameSpan, spanOf } from "../../model/span";
import { walk } from "../../syntax/changes";
import { describe, type Expression } from "../../syntax/syntax";
import type { Given } from "./values";

export class SaverValue extends Native {
  readonly facts: Saver;
  readonly creation: Creation;
  /** The call stack when the saver was made. */
  readonly frame: Frame;

  constructor(className: string, { m, span, args, named, more }: Call) {
    super();
    const isInMemory = className.endsWith("MemorySaver");
    const hasOptions = Boolean(more ?? named?.rest.length) || Boolean(named?.entries.has("serde"));
    this.facts = {
      className,
      span: spanOf(span),
      isInMemory,
      isSyncOnly: m.frontEnd.language === "python" && /^(Sqlite|Postgres)Saver$/.test(className),
      hasOwnSerializer: hasOptions || args.length > (isInMemory ? 0 : 1),
    };
    this.creation = m.creation();
    this.frame = m.activity.frame;
  }
}

/** What Python's `from_conn_string` returns. */
class SaverContext extends Native {
  constructor(readonly saver: SaverValue) {
    super();
  }

  override member(_m: Machine, key: string): Value | undefined {
    return /^__a?enter__$/.test(key) ? builtin(() => this.saver) : undefined;
  }
}

export class SaverClass extends Native {
  constructor(readonly name: string) {
    super();
  }

  override call(call: Call): Value {
    return new SaverValue(this.name, call);
  }

  override member(_m: Machine, key: string): Value | undefined {
    if (key === "fromConnString") return builtin((call) => this.call(call));
    return key === "from_conn_string"
      ? builtin((call) => new SaverContext(new SaverValue(this.name, call)))
      : undefined;
  }
}

/** A store, or a class or factory of stores. */
export class Store extends Native {
  constructor(readonly name: string) {
    super();
  }

  override call(): Value {
    return this;
  }

  override member(_m: Machine, key: string): Value | undefined {
    return /^(fromConnString|from_conn_string|__enter__)$/.test(key) ? this : undefined;
  }
}

/** The exports of a module that has these savers or stores. */
export function persistence(...names: string[]): Record<string, Value> {
  return Object.fromEntries(
    names.map((name) => [name, name.endsWith("Store") ? new Store(name) : new SaverClass(name)]),
  );
}

function faultOf(value: Leaf | undefined): Omit<InvalidCheckpointer, "span"> | undefined {
  if (value instanceof Store) return { kind: "store", name: value.name };
  if (value instanceof SaverClass) return { kind: "class", name: value.name };
  if (value instanceof SaverContext) return { kind: "context-manager", name: value.saver.facts.className };
  const isSaverClass =
    value?.kind === "class" && lineage(value).some(({ bases }) => bases.some((base) => base instanceof SaverClass));
  return isSaverClass ? { kind: "class", name: value.syntax.name ?? "Saver" } : undefined;
}

/** The expression at `span`, or the only value that its variable is ever given. */
function sourceOf(span: Span, { syntax }: Call, scope: Scope): Expression | undefined {
  let written: Expression | undefined;
  walk([syntax?.args, syntax?.named], (node) => {
    if ((node.kind === "call" || node.kind === "name") && sameSpan(node, span)) written = node;
    return node.kind !== "call";
  });
  if (written?.kind !== "name") return written;
  const { name } = written;
  const values: (Expression | undefined)[] = [];
  walk(scope.module.syntax.body, (node) => {
    if (node.kind === "function" && node.parameters.some(({ target }) => "name" in target && target.name === name))
      values.push(undefined);
    if ((node.kind === "declare" || node.kind === "assign") && node.target.kind === "name")
      if (node.target.name === name && node.value) values.push(node.value);
    return true;
  });
  return values.length === 1 ? values[0] : undefined;
}

/** The interpreter treats a promise as its result, so only the syntax shows that an `await` is missing. */
function unawaitedCall({ span }: Given, compile: Call): string | undefined {
  const { m, scope } = compile;
  if (/\bawait[\s(]*$/.test(m.textOf({ ...span, start: compile.site.start, end: span.start }))) return undefined;
  const source = scope && sourceOf(span, compile, scope);
  if (source?.kind !== "call" || source.awaited || source.callee.kind !== "name") return undefined;
  const { name } = source.callee;
  const callee = scope?.owner(name)?.bindings.get(name)?.value;
  const isAsync = callee?.kind === "function" && callee.syntax.async && !callee.syntax.generator;
  return isAsync ? describe(source.callee) : undefined;
}

/** `compile` is the call that is given the checkpointer. */
export function invalidCheckpointer(given: Given, compile: Call): InvalidCheckpointer | undefined {
  const span = spanOf(given.span);
  const fault = leavesOf(given.value).map(faultOf).find(Boolean);
  if (fault) return { ...fault, span };
  const name = unawaitedCall(given, compile);
  return name ? { kind: "promise", name, span } : undefined;
}

export function saverOf(m: Machine, given: Given | undefined): SaverValue | undefined {
  const value = given && singleValue(m, given.value);
  return value instanceof SaverValue ? value : undefined;
}
