import { stalledJoinsOf } from "../schedule/joins";
import { wiringOf } from "../schedule/wiring";
import type { EditIntent } from "../model/edit-intent";
import { deferNode, hasOwnCall } from "./support/proposals";
import { defineRule } from "./support/rule";
import { listed, named } from "./support/wording";

export const stalledJoin = defineRule({
  id: "stalled-join",
  severity: "warning",
  otherSeverity: "info if only some routes stall",
  summary: "A join waits for sources that never all run.",
  check: (graph) =>
    // The schedule does not plan runs in which a node fails, so it misses the routes after an error handler.
    (graph.nodes.some(({ handler }) => handler) ? [] : stalledJoinsOf(graph)).map(({ edge, everyRun }) => {
      const node = wiringOf(graph).stations.get(edge.to.text)!.nodes[0]!;
      const name = named(edge.to.text);
      const sources = edge.from.map(({ text }) => text);
      // Two exclusive sources never both run. In any other case several may arrive, so the target must wait.
      const defer: EditIntent[] = (sources.length > 2 || !everyRun) && !node.defer ? [deferNode(graph, node)] : [];
      const title = `Use one edge from each source${defer.length > 0 ? `, and defer ${name}` : ""}`;
      const problem = everyRun
        ? `no run takes ${sources.length > 2 ? "them all" : "both"}, so this edge never fires`
        : "some routes skip a source, and then this edge does not fire";
      return {
        message: `${name} waits for ${listed(sources)}, but ${problem}. ${title}.`,
        severity: everyRun ? "warning" : "info",
        span: edge.to.span,
        about: name,
        fixes: hasOwnCall(edge, graph.edges) ? [{ title, intents: [{ kind: "split-join", edge }, ...defer] }] : [],
      };
    }),
});
