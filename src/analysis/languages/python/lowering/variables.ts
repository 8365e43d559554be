// A Python variable belongs to its whole function, while the shared syntax has a scope for each block.
import type { Span } from "../../../model/graph";
import { spanOf } from "../../../model/span";
import type { Expression, NameExpression, Statement } from "../../../syntax/syntax";

/** The global that a variable holds before it is first assigned. */
export const UNBOUND = "<unbound>";

interface Binding {
  target: NameExpression;
  /** `origin` is equal for equal imports. `block` holds the assignment. */
  imported?: { origin: string; value: Expression; block: Statement & { kind: "block" } };
}

function declaration(span: Span, target: NameExpression, value: Expression, lazy?: boolean): Statement {
  return { kind: "declare", ...spanOf(span), target, value, lazy };
}

/** The names that one function or module binds. */
export class Variables {
  private readonly bindings = new Map<string, Binding[]>();
  /** Parameters, and names declared `global` or `nonlocal`. */
  readonly declaredElsewhere = new Set<string>();

  bind(target: NameExpression, imported?: Binding["imported"]): NameExpression {
    const bindings = this.bindings.get(target.name) ?? [];
    bindings.push({ target, imported });
    this.bindings.set(target.name, bindings);
    return target;
  }

  /** Gives `body` a declaration for each name: its first assignment where that is unconditional, or else one at the top. */
  declareIn(body: Statement[]): Statement[] {
    const undeclared = new Map([...this.bindings].filter(([name]) => !this.declaredElsewhere.has(name)));
    const hoisted: Statement[] = [];
    for (const [name, bindings] of undeclared) {
      const { target, imported } = bindings[0]!;
      if (!imported || bindings.some((other) => other.imported?.origin !== imported.origin)) continue;
      // A lazy import keeps modules that no graph needs from being parsed.
      hoisted.push(declaration(target, target, imported.value, true));
      for (const other of bindings) other.imported!.block.body = [];
      undeclared.delete(name);
    }
    const statements = body.flatMap((statement) => {
      if (statement.kind === "block" && statement.body.length === 0) return [];
      if (statement.kind !== "expression" || statement.value.kind !== "assign") return statement;
      const { target, value } = statement.value;
      if (target.kind !== "name") return statement;
      const [first, second] = undeclared.get(target.name) ?? [];
      if (first?.target !== target) return statement;
      undeclared.delete(target.name);
      const cannotWait = second || value.kind === "function" || value.kind === "assign";
      return declaration(statement, target, value, cannotWait ? false : undefined);
    });
    for (const [first] of undeclared.values()) {
      hoisted.push(declaration(first!.target, first!.target, { ...first!.target, name: UNBOUND }, false));
    }
    return [...hoisted, ...statements];
  }
}
