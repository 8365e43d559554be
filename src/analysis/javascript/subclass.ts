// An instance of a subclass of `StateGraph` keeps its builder in a hidden entry, and hands it the methods that it inherits.
import { callMethod, callValue } from "../evaluator/calls";
import { classMember, lineage, Super } from "../evaluator/classes";
import type { Machine } from "../evaluator/machine";
import { getMember } from "../evaluator/members";
import { readVariable } from "../evaluator/scope";
import type { Call, Leaf, Value } from "../evaluator/values";
import type { Span } from "../model";
import { stateGraph } from "./state-graph";

const BUILDER = "<builder>";

/** What an instance has of its builder, and its own classes do not define. */
export function inheritedMember(m: Machine, self: Leaf, name: string, span: Span): Value | undefined {
  if (self.kind !== "object" || !self.class || self.entries.has(name)) return undefined;
  const builder = self.entries.get(BUILDER)?.value;
  const isInherited = builder && m.frontEnd.building.test(`.${name}(`) && !classMember(m, self.class, name, self, span);
  return isInherited ? getMember(m, builder, name, span) : undefined;
}

export function callInherited(receiver: Leaf, name: string, call: Call): Value | undefined {
  const { m, span, scope } = call;
  const isSuper = receiver instanceof Super;
  const self = isSuper && scope ? readVariable(m, scope, "this", span) : receiver;
  if (self?.kind !== "object" || !self.class) return undefined;
  if (!lineage(self.class).some(({ bases }) => bases.includes(stateGraph))) return undefined;
  const own = isSuper ? receiver.member(m, name, span) : self.entries.get(name);
  if (own ?? (!isSuper && classMember(m, self.class, name, self, span))) return undefined;
  if (name === "constructor") {
    self.entries.set(BUILDER, { value: callValue(stateGraph, call), key: span, span });
    return self;
  }
  const builder = self.entries.get(BUILDER)?.value;
  const result = builder && callMethod(builder, name, call);
  return result && result === builder ? self : result;
}
