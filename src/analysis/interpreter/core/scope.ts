import { CHANGING, type Span } from "../../model/graph";
import { changesIn } from "../../syntax/changes";
import { guarded, leavesOf, replaceLeaves, settle, widen } from "../operations/choices";
import { since } from "./conditions";
import { Activity, type Machine } from "./machine";
import { Provenance } from "../operations/result-cache";
import type { Module } from "../execution/modules";
import { type Birth, type Leaf, UNDEFINED, usedAt, type Value } from "./values";

export interface Binding {
  value: Value;
  birth: Birth;
  /** Gives the value when it is first read. */
  pending?: () => Value;
  /** The activity that last set it. */
  setBy: Activity;
  provenance: Provenance;
}

export class Scope {
  readonly bindings = new Map<string, Binding>();
  /** It holds a class's shared members. */
  isClass = false;

  constructor(
    readonly module: Module,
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

/** Plain data, as against the functions, instances and library objects that a program is wired from. */
function isData(value: Leaf): boolean {
  return value.kind === "constant" || value.kind === "list" || (value.kind === "object" && !value.class);
}

/** `value` as it may be after other code has had its turn. */
export function staled(m: Machine, value: Value, name: string, span: Span): Value {
  const unknown = m.opaque(span, `\`${name}\` changes while the program runs`);
  unknown.subject = CHANGING + unknown.subject;
  return replaceLeaves(value, (leaf) => (isData(leaf) ? unknown : leaf));
}

function force(m: Machine, { module }: Scope, binding: Binding, pending: () => Value, name: string, span: Span): void {
  const { birth } = binding;
  binding.pending = undefined;
  binding.value = m.opaque(span, `\`${name}\` is defined in terms of itself`);
  // It belongs to the code that declared it, not to whichever node happens to read it first.
  const activity = birth.activity === m.activity ? birth.activity : new Activity("import", birth.path);
  binding.provenance = new Provenance([module.syntax.file]);
  binding.value =
    m.gathering(binding.provenance, () => m.attempt(activity, () => m.on(birth.path, pending))) ??
    m.opaque(span, `\`${name}\` is too large to follow`);
}

export function readVariable(m: Machine, scope: Scope, name: string, span: Span): Value | undefined {
  const owner = scope.owner(name);
  const binding = owner?.bindings.get(name);
  if (!owner || !binding) return undefined;
  if (binding.pending) force(m, owner, binding, binding.pending, name, span);
  const value = settle(binding.value, m.path);
  m.provenance.add(binding.provenance);
  if (binding.setBy !== m.activity && (value.kind === "choice" || isData(value))) {
    if (changesIn(owner.module.syntax, m.frontEnd).variables.has(name)) return staled(m, value, name, span);
  }
  // A module's constant has many uses, so a finding about one of them belongs where it is used.
  return value.kind === "constant" && !owner.parent ? usedAt(value, span) : value;
}

export function writeVariable(m: Machine, scope: Scope, name: string, value: Value, span: Span): void {
  const owner = scope.owner(name) ?? scope.module.scope;
  const binding = owner.bindings.get(name);
  if (!binding) return owner.declare(m, name, value);
  const guard = since(binding.birth.path, m.path);
  const old = guard.length > 0 ? (readVariable(m, owner, name, span) ?? UNDEFINED) : UNDEFINED;
  const settled = binding.setBy === m.activity && !binding.pending;
  binding.value = guarded(guard, value, settled ? binding.value : old);
  binding.value = widen(m, binding.value, span);
  binding.pending = undefined;
  binding.setBy = m.activity;
  binding.provenance.add(m.provenance);
  announce(value, name, !owner.parent);
}
