import type { Span } from "../../model/graph";
import type { ModuleSyntax } from "../../syntax/syntax";
import type { Activity, Machine } from "./machine";
import { Provenance } from "./provenance";
import { type Birth, leavesOf, type Value } from "./values";

export interface Binding {
  value: Value;
  birth: Birth;
  /** Gives the value when it is first read. */
  pending?: () => Value;
  /** The activity that last set it. */
  setBy: Activity;
  provenance: Provenance;
}

/** What a scope needs of the module that contains it. */
export interface ModuleScope {
  readonly syntax: ModuleSyntax;
  /** The module's top-level scope. */
  readonly scope: Scope;
  /** Every declaration is evaluated in order. In other modules, a declaration is evaluated when it is first read. */
  readonly eager: boolean;
  /** Looks for `name` in the modules that this one imports or exports with `*`. */
  starred(m: Machine, name: string, span: Span): Value | undefined;
}

export class Scope {
  readonly bindings = new Map<string, Binding>();
  /** It holds a class's shared members. */
  isClass = false;

  constructor(
    readonly module: ModuleScope,
    readonly parent?: Scope,
  ) {}

  child(): Scope {
    return new Scope(this.module, this);
  }

  /** The scope that declares `name`. */
  owner(name: string): Scope | undefined {
    return this.bindings.has(name) ? this : this.parent?.owner(name);
  }

  declare(m: Machine, name: string, value: Value, pending?: () => Value): void {
    // A function of the module depends on nothing that ran before its declaration.
    const isDeclaration =
      !this.parent && value.kind === "function" && value.scope === this && value.syntax.name === name;
    const provenance =
      isDeclaration && !value.preset && !value.self ? new Provenance([value.syntax.file]) : m.provenance;
    this.bindings.set(name, { value, birth: m.birth(), pending, setBy: m.activity, provenance });
    announce(value, name, !this.parent);
  }
}

export function announce(value: Value, name: string, atTopLevel: boolean): void {
  if (value.kind !== "native" && value.kind !== "choice") return;
  for (const leaf of leavesOf(value)) if (leaf.kind === "native") leaf.storedAs?.(name, atTopLevel);
}
