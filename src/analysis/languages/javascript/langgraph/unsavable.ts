// The values that LangGraph.js saves as JSON without an error, and gives back without their methods.
import type { Machine } from "../../../interpreter/core/machine";
import type { Leaf } from "../../../interpreter/core/values";
import { lineage } from "../../../interpreter/operations/class-members";
import type { Unsavable } from "../../../model/running";

export function unsavable(m: Machine, value: Leaf): Unsavable | undefined {
  if (value.kind === "opaque") {
    if (!/^new Date\b[^.]*$/.test(m.textOf(value.span).replace(/\(.*\)$/s, "")) || value.madeBy !== "Date")
      return undefined;
    return {
      what: "a `Date`",
      methods: Object.getOwnPropertyNames(Date.prototype).filter((name) => !(name in String.prototype)),
    };
  }
  const classes = value.kind === "object" && value.class ? lineage(value.class) : [];
  // A library's base class may be one that the serializer revives.
  if (!classes[0] || classes.some(({ bases }) => bases.some(({ kind }) => kind !== "class"))) return undefined;
  const members = classes.flatMap(({ syntax }) => syntax.members);
  const methods = members.flatMap(({ name, value }) => (value?.kind === "function" ? name.name : []));
  return { what: `an instance of \`${classes[0].syntax.name ?? "a class"}\``, methods };
}
