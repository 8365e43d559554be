// The arguments of calls that the source does not spell out.
import type { Span } from "../../model/graph";
import type { Machine } from "../core/machine";
import type { Call, Value } from "../core/values";

/** A call with positional arguments only, as of a callback. */
export function plainCall(m: Machine, span: Span, args: Value[]): Call {
  const items = args.map((value) => ({ value, when: [] }));
  return { m, span, site: span, name: "a callback", args, spans: args.map(() => span), items };
}

/** A call from code that is not known, which may pass anything. */
export function callFromUnknownCode(m: Machine, span: Span): Call {
  return { ...plainCall(m, span, []), more: m.opaque(span, "it is given by the caller"), hasUnknownCaller: true };
}
