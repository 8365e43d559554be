// The arguments of calls that the source does not spell out.
import type { Span } from "../../model/graph";
import type { Machine } from "../core/machine";
import type { Call, Value } from "../core/values";

export function plainCall(m: Machine, span: Span, args: Value[]): Call {
  const items = args.map((value) => ({ value, when: [] }));
  return { m, span, site: span, name: "a callback", args, spans: args.map(() => span), items };
}

export function blindCall(m: Machine, span: Span): Call {
  return { ...plainCall(m, span, []), more: m.opaque(span, "it is given by the caller"), blind: true };
}
