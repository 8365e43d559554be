import { ENGINES } from "../model/engines";
import type { InvalidCheckpointer } from "../model/running";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

const WORDING: Record<InvalidCheckpointer["kind"], (name: string) => [what: string, advice: string]> = {
  store: (name) => [
    `${named(name)} is a store, not a checkpointer`,
    "Pass it as `store`, and a saver as `checkpointer`.",
  ],
  class: (name) => [`${named(name)} is a class, not a saver`, "Pass an instance of it."],
  function: (name) => [`${named(name)} is a function, not a saver`, "Pass what it returns."],
  "context-manager": (name) => [
    `${named(`${name}.from_conn_string`)} returns a context manager, not a saver`,
    `Enter it with ${named(name.startsWith("Async") ? "async with" : "with")}, and use the graph inside that block.`,
  ],
  promise: (name) => [`${named(name)} is async, and its result is not awaited`, "Await the call."],
};

export const invalidCheckpointer = defineRule({
  id: "invalid-checkpointer",
  severity: "error",
  summary: "What is passed as the checkpointer is no saver.",
  check: (graph) =>
    graph.compilations.flatMap(({ invalidCheckpointer }): Report | [] => {
      if (!invalidCheckpointer) return [];
      const { kind, name, span } = invalidCheckpointer;
      const [what, advice] = WORDING[kind](name);
      const needsNoArguments = kind === "class" && /^(In)?MemorySaver$/.test(name);
      return {
        message: `${what}, so ${ENGINES[graph.language].onInvalidCheckpointer}. ${advice}`,
        span,
        fixes: needsNoArguments
          ? [{ title: "Pass an instance", preferred: true, intents: [{ kind: "instantiate", place: span }] }]
          : [],
      };
    }),
});
