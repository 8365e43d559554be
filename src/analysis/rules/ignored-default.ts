import { ENGINES } from "../model/engines";
import { setReducer } from "./support/reducers";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const ignoredDefault = defineRule({
  id: "ignored-default",
  severity: "warning",
  summary: "LangGraph never applies a declared default.",
  check: (graph) =>
    graph.channels.flatMap((channel): Report[] => {
      const span = channel.ignoredDefault;
      if (!span) return [];
      const key = named(channel.name.text);
      if (ENGINES[graph.language].ignoresDefault === "with-reducer") {
        // An input that is an instance of the schema already has the defaults.
        const calls = graph.compilations.flatMap(({ invocations }) => invocations);
        if (calls.length > 0 && calls.every(({ inputKeys }) => inputKeys?.includes(channel.name.text))) return [];
        const message = `LangGraph ignores the default of ${key}: a key with a reducer starts as the empty value of its type. Pass the starting value in the input, or write it in the first node.`;
        return [{ message, span }];
      }
      const message = `LangGraph ignores a default that has no reducer beside it, so ${key} starts undefined. Add a reducer that keeps the last value.`;
      return [{ message, span, fixes: [setReducer(channel, "replace", true)] }];
    }),
});
