import type { Span } from "../../model/graph";
import { changesIn } from "../../syntax/changes";
import type { ClassExpression, Parameter } from "../../syntax/syntax";
import { blindCall, callValue, plainCall } from "./calls";
import { only } from "../operations/choices";
import { escape } from "../operations/unknown-calls";
import { evaluate } from "./expressions";
import { Activity, type Machine } from "../core/machine";
import { getMember, setMember } from "../operations/members";
import { readVariable, type Scope, staled, writeVariable } from "../core/scope";
import { type Call, type ClassValue, constant, Native, type ObjectValue, UNDEFINED, type Value } from "../core/values";

/** Members share the class's scope under names that no variable can have. */
function memberName(name: string): string {
  return `.${name}`;
}

export function defineClass(m: Machine, syntax: ClassExpression, outer: Scope): Value {
  const scope = outer.child();
  scope.isClass = true;
  const bases = syntax.bases.map((base) => evaluate(m, base, outer));
  const value: ClassValue = { kind: "class", syntax, scope, bases };
  scope.declare(m, "this", value);
  for (const { name, value: expression, role } of syntax.members) {
    if (role === "field" || !expression) continue;
    scope.declare(m, memberName(name.name), UNDEFINED, () => evaluate(m, expression, scope));
  }
  if (m.entries.has(syntax.file)) m.defined.set(syntax, value);
  return m.frontEnd.defineClass?.(m, value) ?? value;
}

/** The class and those of its ancestors that are known, nearest first. */
export function lineage(value: ClassValue): ClassValue[] {
  const ancestors = value.bases.flatMap((base) => (base.kind === "class" ? lineage(base) : []));
  // A base that several share comes after them all.
  return [value, ...ancestors.filter((each, index) => ancestors.lastIndexOf(each) === index)];
}

function findMember(m: Machine, classes: ClassValue[], key: string, self: Value, span: Span): Value | undefined {
  const owner = classes.find(({ scope }) => scope.bindings.has(memberName(key)));
  const value = owner && readVariable(m, owner.scope, memberName(key), span);
  if (!owner || !value) return undefined;
  if (value.kind !== "function") {
    const changes = changesIn(owner.scope.module.syntax, m.frontEnd);
    const isCurrent =
      owner.scope.bindings.get(memberName(key))?.setBy === m.activity &&
      m.activity.kind !== "task" &&
      m.activity.loops.length === 0;
    return !isCurrent && changes.properties.has(key) ? staled(m, value, key, span) : value;
  }
  const { receiver } = value.syntax;
  if (!receiver || value.self || (receiver === "first" && self.kind === "class")) return value;
  const bound = { ...value, owner, self: receiver === "class" && self.kind === "object" ? self.class : self };
  const isGetter = owner.syntax.members.some(({ name, role }) => role === "getter" && name.name === key);
  return isGetter ? callValue(bound, plainCall(m, span, [])) : bound;
}

/** A shared member, bound to `self` if it is a method. */
export function classMember(m: Machine, value: ClassValue, key: string, self: Value, span: Span): Value | undefined {
  return findMember(m, lineage(value), key, self, span);
}

export function setClassMember(m: Machine, owner: ClassValue, key: string, value: Value, span: Span): void {
  if (owner.scope.bindings.has(memberName(key))) writeVariable(m, owner.scope, memberName(key), value, span);
  else owner.scope.declare(m, memberName(key), value);
}

/** What the name `super` holds in a method. */
export class Super extends Native {
  constructor(
    private readonly owner: ClassValue,
    private readonly self: Value,
  ) {
    super();
  }

  override member(m: Machine, key: string, span: Span): Value | undefined {
    const own = this.self.kind === "object" && this.self.class ? lineage(this.self.class) : [];
    const classes = own.includes(this.owner) ? own : lineage(this.owner);
    return findMember(m, classes.slice(classes.indexOf(this.owner) + 1), key, this.self, span);
  }
}

export function instantiate(value: ClassValue, call: Call): ObjectValue {
  const { m, span } = call;
  const provided = m.frontEnd.instantiate?.(value, call);
  if (provided) return (m.instances.set(value, provided), provided);
  const instance = m.object(span);
  instance.class = value;
  instance.isBlind = call.blind;
  m.instances.set(value, instance);
  for (const { syntax, scope: outer } of lineage(value).reverse()) {
    const scope = outer.child();
    scope.declare(m, "this", instance);
    for (const member of syntax.members) {
      if (member.role !== "field") continue;
      const { name, value: expression } = member;
      const field = expression ? evaluate(m, expression, scope) : typedInstance(m, member, scope, name);
      if (field)
        setMember(m, instance, constant(name.name), { value: field, key: name, span: expression ?? name }, member);
    }
  }
  const initialise = classMember(m, value, m.frontEnd.constructorName, instance, span);
  if (initialise) callValue(initialise, { ...call, use: "discarded" });
  else escape(call, call.args, false);
  return instance;
}

/** An instance that other code made, as with dependency injection. It is constructed when it is first used. */
class Injected extends Native {
  private instance?: Value;

  constructor(
    private readonly type: ClassValue,
    private readonly unknown: Value,
  ) {
    super();
  }

  override member(m: Machine, key: string, span: Span): Value {
    if (!this.instance) {
      this.instance = this.unknown;
      this.instance = m.attempt(new Activity("import"), () => instantiateBlindly(m, this.type)) ?? this.unknown;
    }
    return getMember(m, this.instance, key, span);
  }
}

/** An instance of the class that an annotation names, if it names one. */
export function typedInstance(
  m: Machine,
  { annotation }: Pick<Parameter, "annotation">,
  scope: Scope,
  span: Span,
): Value | undefined {
  const reference = annotation?.kind === "hint" ? annotation.reference : annotation;
  if (reference?.kind !== "name" || !scope.owner(reference.name)) return undefined;
  const type = only(m, evaluate(m, reference, scope));
  if (type?.kind !== "class") return undefined;
  return new Injected(type, m.opaque(span, `\`${reference.name}\` is made elsewhere`));
}

/** An instance made from arguments that are not known. */
export function instantiateBlindly(m: Machine, value: ClassValue): ObjectValue {
  return instantiate(value, blindCall(m, value.syntax));
}
