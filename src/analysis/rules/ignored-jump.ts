import type { Jumps } from "../model/agents";
import { ENGINES } from "../model/engines";
import { END, type Graph, type GraphNode, type Write } from "../model/graph";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

const TARGETS = ["end", "model", "tools"];

export const ignoredJump = defineRule({
  id: "ignored-jump",
  severity: "warning",
  otherSeverity: "error where the jump throws",
  summary: "A middleware's hook returns a jump that it has not declared.",
  check: (graph) =>
    graph.nodes.flatMap((node) => {
      const { jumps, outcomes } = node;
      if (!jumps) return [];
      const writes = outcomes.flatMap(({ writes }) => writes).filter(({ key }) => key.text === jumps.key);
      return writes.flatMap((write) =>
        targetsOf(write)
          .filter((target) => !jumps.declared.includes(target) && !jumps.followed.includes(target))
          .map((target) => report(graph, node, jumps, write, target)),
      );
    }),
});

function targetsOf({ oneOf, constant }: Write): string[] {
  return (oneOf ?? [constant]).filter((value): value is string => typeof value === "string" && value !== "");
}

function report({ language }: Graph, node: GraphNode, jumps: Jumps, write: Write, target: string): Report {
  const isTarget = TARGETS.includes(target);
  const { jumpsOption, checksEveryJump, onUndeclaredJump } = ENGINES[language];
  const throws = checksEveryJump || (isTarget && jumps.declared.length > 0);
  const effect = `the agent ${throws ? onUndeclaredJump : "ignores the jump and goes on"}`;
  const start = `${named(node.name.text)} jumps to ${named(target)}`;
  const found = { span: write.value, about: target, severity: throws ? ("error" as const) : undefined };
  if (!isTarget) {
    const advice = target === END || /^end$/i.test(target) ? 'Return `"end"`.' : "Use `end`, `model` or `tools`.";
    return { ...found, message: `${start}, which is no target of a jump, so ${effect}. ${advice}` };
  }
  if (target === "tools" && jumps.lacksTools)
    return { ...found, message: `${start}, but the agent has no tools, so ${effect}. Remove the jump.` };
  return {
    ...found,
    message: `${start}, which its ${named(jumpsOption)} does not list, so ${effect}. Declare the jump.`,
    fixes: [
      {
        title: `Declare the jump to ${named(target)}`,
        preferred: true,
        intents: [{ kind: "declare-jump", place: jumps.list ?? jumps.hook, isList: Boolean(jumps.list), target }],
      },
    ],
  };
}
