import { ENGINES } from "../model/engines";
import type { Graph } from "../model/graph";
import { sameSpan } from "../model/span";
import { reachable } from "../schedule/paths";
import { wiringOf } from "../schedule/wiring";
import { interruptsOf } from "./support/compilation";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const missingCheckpointer = defineRule({
  id: "missing-checkpointer",
  severity: "warning",
  summary: "A graph interrupts but has no checkpointer.",
  check: (graph) =>
    graph.compilations.flatMap(({ span, checkpointer, invocations, usedAsSubgraph, staticInterrupts }): Report[] => {
      if (checkpointer !== "no" || invocations.length === 0 || usedAsSubgraph) return [];
      const node = [...reachable(wiringOf(graph))]
        .flatMap(({ nodes }) => nodes)
        .find((node) => interruptsOf(node).length > 0);
      const interrupt = node ? interruptsOf(node)[0] : staticInterrupts[0];
      if (!interrupt) return [];
      const cause = node
        ? `${named(node.name.text)} calls interrupt, but the graph`
        : "The graph is set to interrupt, but";
      const effect =
        node && ENGINES[graph.language].interruptThrowsWithoutCheckpointer
          ? "LangGraph throws GraphValueError there"
          : "the run stops there and cannot be resumed";
      const nests = ({ nodes }: Graph): boolean =>
        nodes.some(({ subgraph }) => subgraph && sameSpan(subgraph.span, graph.span));
      return [
        {
          message: `${cause} is compiled without a checkpointer, so ${effect}. Compile it with one, and invoke it with a \`thread_id\`.`,
          span: interrupt,
          related: [
            { span, message: "The graph is compiled here." },
            { span: invocations[0]!.span, message: "It is invoked here." },
          ],
          fixes: [
            {
              title: "Compile with a checkpointer in memory",
              intents: [
                { kind: "add-checkpointer", call: span },
                ...invocations.map(({ span: call }) => ({ kind: "add-thread" as const, call })),
              ],
            },
          ],
          unless: (graphs) => graphs.some(nests),
        },
      ];
    }),
});
