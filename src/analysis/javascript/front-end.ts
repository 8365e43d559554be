import { concatenate, lengthOf } from "../evaluator/collections";
import type { FrontEnd } from "../evaluator/front-end";
import { constant } from "../evaluator/values";
import { globalValue } from "./globals";
import { knownPackage } from "./library";
import { lowerModule } from "./lower-module";
import { isSet } from "./maps";
import { callBuiltinMethod, MUTATORS } from "./methods";
import { Resolver } from "./resolve";
import { inheritedMember } from "./subclass";

export const javascript: FrontEnd = {
  language: "javascript",
  emptyIsFalse: false,
  falseIsNoUpdate: true,
  building: /\bStateGraph\b|\.(addNode|addEdge|addConditionalEdges|addSequence|setEntryPoint|setFinishPoint|compile)\(/,
  files: /\.[cm]?[jt]sx?$/i,
  constructorName: "constructor",
  mutators: MUTATORS,
  lower: lowerModule,
  global: globalValue,
  method: callBuiltinMethod,

  resolver(host) {
    const project = new Resolver(host);
    return (specifier, from) => {
      const value = knownPackage(specifier);
      return value ? { value } : project.resolve(specifier, from);
    };
  },

  property(m, receiver, name, span) {
    if (name === "name" && receiver.kind === "function" && receiver.syntax.name)
      return constant(receiver.syntax.name, span);
    if (name === "size" && receiver.kind === "object" && (receiver.isMap || isSet(receiver)))
      return lengthOf(m, concatenate(m, [receiver], span), span);
    if (receiver.kind === "object") return inheritedMember(m, receiver, name, span);
    return name === "length" ? lengthOf(m, receiver, span) : undefined;
  },
};
