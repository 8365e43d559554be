import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const needlessCommand = defineRule({
  id: "needless-command",
  severity: "hint",
  summary: "A node's Command only updates.",
  check: (graph) =>
    graph.nodes.flatMap(({ name, outcomes }) =>
      outcomes.flatMap((outcome): Report[] => {
        const { command, unknownTargets } = outcome;
        if (!command?.onlyUpdates || command.parent || unknownTargets) return [];
        return [
          {
            message: `This Command only updates, so the edges of ${named(name.text)} are followed as usual. Return the update itself.`,
            span: command.span,
            fixes: [{ title: "Return the update itself", intents: [{ kind: "unwrap-command", outcome }] }],
          },
        ];
      }),
    ),
});
