// Subclasses of `StateGraph` and `Command`. An instance holds the library's object in `base`, and forwards inherited
// methods to it.
import type { Machine } from "../../../interpreter/core/machine";
import type { Call, Leaf, Value } from "../../../interpreter/core/values";
import { callMethod, callValue } from "../../../interpreter/execution/calls";
import { classMember, lineage, Super } from "../../../interpreter/operations/class-members";
import { getMember } from "../../../interpreter/operations/members";
import { readVariable } from "../../../interpreter/operations/variables";
import type { Span } from "../../../model/graph";
import { stateGraph } from "../langgraph/state-graph";

/** The library's classes whose subclasses are followed. */
export const extensible = new Set<Value>([stateGraph]);

/** A builder's method that an instance inherits, because its own classes do not define it. */
export function inheritedMember(m: Machine, self: Leaf, name: string, span: Span): Value | undefined {
  if (self.kind !== "object" || !self.class || !self.base || self.entries.has(name)) return undefined;
  const isInherited = m.frontEnd.building.test(`.${name}(`) && !classMember(m, self.class, name, self, span);
  return isInherited ? getMember(m, self.base, name, span) : undefined;
}

export function callInherited(receiver: Leaf, name: string, call: Call): Value | undefined {
  const { m, span, scope } = call;
  const isSuper = receiver instanceof Super;
  const self = isSuper && scope ? readVariable(m, scope, "this", span) : receiver;
  if (self?.kind !== "object" || !self.class) return undefined;
  const library = lineage(self.class)
    .flatMap(({ bases }) => bases)
    .find((base) => extensible.has(base));
  if (!library) return undefined;
  const own = isSuper ? receiver.member(m, name, span) : self.entries.get(name);
  if (own ?? (!isSuper && classMember(m, self.class, name, self, span))) return undefined;
  if (name === "constructor") {
    self.base = callValue(library, call);
    return self;
  }
  const result = self.base && callMethod(self.base, name, call);
  return result && result === self.base ? self : result;
}
