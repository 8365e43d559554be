// The state of one file while it is lowered, and shorthands that make syntax nodes.
import type { ts } from "ts-morph";
import type { Span } from "../../../model/graph";
import type { CallExpression, Expression, NameExpression, Primitive } from "../../../syntax/syntax";

/** The global that `Annotation<T>`, with no call, is lowered to a call of. */
export const INSTANTIATE = "<instantiate>";

/** The global that gives what `require` makes of a module. */
export const REQUIRED = "<required>";

/** The global that `=== null` and `=== undefined` are lowered to a call of. */
export const IS_EXACTLY = "<is exactly>";

/** The global that applies a decorator to a method. */
export const DECORATE = "<decorate>";

/** The global that a default import is lowered to a call of, since a CommonJS module is its own default. */
export const DEFAULT_OF = "<default>";

export interface Jump {
  kind: "break" | "continue";
  label?: string;
}

/** The file that is being lowered. */
export class Source {
  readonly calls: CallExpression[] = [];
  readonly unevaluated: Expression[] = [];
  /** Type aliases, by name, wherever in the file they are declared. */
  readonly aliases = new Map<string, ts.TypeNode>();
  /** The `var` names of the function that is being lowered. */
  hoisted: NameExpression[] = [];
  /** The enclosing loops, switches and labelled blocks, each with the jumps that leave it for one further out. */
  readonly breakables: { label?: string; leaving: Jump[] }[] = [];
  /** The `super(…)` calls, each with the class that it constructs. */
  readonly superCalls: { base: Expression; span: Span }[] = [];
  /** What the class that is being lowered extends. */
  base?: Expression;

  constructor(
    readonly file: string,
    readonly tree: ts.SourceFile,
  ) {}

  span(node: ts.Node): Span {
    return { file: this.file, start: Math.min(node.getStart(this.tree), node.end), end: node.end };
  }
}

export function named(name: string, { file, start, end }: Span): NameExpression {
  return { kind: "name", file, start, end, name };
}

export function literal(value: Primitive, { file, start, end }: Span): Expression {
  return { kind: "constant", file, start, end, value };
}

export function member(object: Expression, key: string, { file, start, end }: Span): Expression & { kind: "member" } {
  return { kind: "member", file, start, end, object, key: literal(key, { file, start, end }) };
}
