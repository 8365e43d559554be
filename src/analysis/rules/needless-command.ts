import type { Report, Rule } from "./support/rule";
import { named } from "./support/wording";

export const needlessCommand: Rule = (graph) =>
  graph.nodes.flatMap(({ name, outcomes }) =>
    outcomes.flatMap((outcome): Report[] => {
      const { command, unknownTargets } = outcome;
      if (!command?.onlyUpdates || command.parent || unknownTargets) return [];
      return [
        {
          message: `This Command only updates, so the edges of ${named(name.text)} are followed as usual. Return the update itself.`,
          span: command.span,
          remedies: [{ title: "Return the update itself", safe: false, mends: [{ kind: "unwrap-command", outcome }] }],
        },
      ];
    }),
  );
