// The functional API. An entrypoint is a graph of one node, and its tasks run as parts of that node.
import { builtin, type Call, UNDEFINED, unknownAt, type Value } from "../../interpreter/core/values";
import { callValue } from "../../interpreter/execution/calls";
import { callFromUnknownCode } from "../../interpreter/operations/arguments";
import { END, START } from "../../model/graph";
import { spanOf } from "../../model/span";
import type { Builder, Schemas } from "../api/builder";
import { Wiring } from "./wiring";

export const NO_STATE: Schemas = { state: { keys: [] } };

export function wireEntrypoint(builder: Builder, call: Call, name: string | undefined, action: Value): void {
  const wiring = new Wiring(builder, call, "entrypoint", name);
  const syntax = action.kind === "function" ? action.syntax : undefined;
  if (!syntax) builder.escape(unknownAt(call.span, "The entrypoint's function is not known", action));
  else if (name === undefined) builder.escape(unknownAt(call.span, "The entrypoint's name is not known"));
  // The function takes and returns any value, not a state and an update.
  const run = builtin(({ m, span }) => {
    callValue(action, { ...callFromUnknownCode(m, span), use: "returned" });
    return UNDEFINED;
  });
  const node = name ?? "entrypoint";
  wiring.node(node, run, () => (syntax ? { span: spanOf(syntax), isAsync: Boolean(syntax.async) } : {}));
  wiring.connect(START, [node]);
  wiring.connect(node, [END]);
}

/** What `task` makes of a function. `promised` wraps the function's result in the language's kind of future. */
export function taskOf(action: Value, promised: (result: Value) => Value): Value {
  return builtin((call) => promised(callValue(action, call)));
}
