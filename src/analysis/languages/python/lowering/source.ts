import type { FailingImport, Span } from "../../../model/graph";
import type {
  CallExpression,
  Expression,
  MemberExpression,
  NameExpression,
  Pattern,
  Primitive,
  Statement,
} from "../../../syntax/syntax";
import type { Node, Range } from "./tree";
import { Variables } from "./variables";

/** What the shared syntax has no form for is lowered to a call of one of these, which no identifier can name. */
export type Intrinsic =
  | "<decorate>"
  | "<enter>"
  | "<generic>"
  | "<is-unknown>"
  | "<lazy-alias>"
  | "<module-name>"
  | "<slice>"
  | "<text>"
  | "<|>"
  | "<+=>"
  | "<|=>";

/** One file while it is lowered. */
export class Source {
  variables = new Variables();
  readonly failingImports: FailingImport[] = [];
  /** In a class's body: the members so far, which are in scope there but not in its methods. */
  members?: Set<string>;
  /** The number of loops around the code. */
  loops = 0;
  readonly calls: CallExpression[] = [];
  readonly unevaluated: Expression[] = [];
  readonly starImports: Expression[] = [];
  /** The local names of whatever is imported as `StateGraph`. */
  readonly constructors = new Set(["StateGraph"]);

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  span({ start, end }: Range): Span {
    return { file: this.file, start, end };
  }

  textOf(node: Range | undefined): string {
    return node ? this.text.slice(node.start, node.end) : "";
  }

  /** Python takes identifiers that differ only in form, such as full-width letters, to be the same. */
  nameOf(node: Node | undefined): string {
    return this.textOf(node).normalize("NFKC");
  }
}

export function named(name: string, { file, start, end }: Span): NameExpression {
  return { kind: "name", file, start, end, name };
}

export function literal(value: Primitive, { file, start, end }: Span): Expression {
  return { kind: "constant", file, start, end, value };
}

export function member(object: Expression, key: string, span: Span, keySpan = span): MemberExpression {
  return { kind: "member", ...span, object, key: literal(key, keySpan) };
}

export function intrinsic(name: Intrinsic, span: Span, ...args: Expression[]): Expression {
  return { kind: "call", ...span, callee: named(name, span), args };
}

export function opaque(span: Span, parts: Expression[] = [], operator?: string): Expression {
  return { kind: "opaque", ...span, parts, operator };
}

export function assignment(target: Pattern, value: Expression, span: Span): Statement {
  return { kind: "expression", ...span, value: { kind: "assign", ...span, target, value } };
}
