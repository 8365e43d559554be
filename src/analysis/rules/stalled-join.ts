import { stalledJoinsOf } from "../schedule/joins";
import { wiringOf } from "../schedule/wiring";
import type { Mend } from "./mend";
import { hasOwnCall } from "./remedies";
import type { Rule } from "./rule";
import { listed, named } from "./wording";

export const stalledJoin: Rule = (graph) =>
  stalledJoinsOf(graph).map((edge) => {
    const node = wiringOf(graph).stations.get(edge.to.text)!.nodes[0]!;
    const name = named(edge.to.text);
    const sources = edge.from.map(({ text }) => text);
    // Of two sources only one runs. Of more, several may, and at different times.
    const defer: Mend[] = sources.length > 2 && !node.defer ? [{ kind: "defer", node }] : [];
    const title = `Use one edge from each source${defer.length > 0 ? `, and defer ${name}` : ""}`;
    return {
      message: `${name} waits for ${listed(sources)}, but no run takes ${sources.length > 2 ? "them all" : "both"}, so this edge never fires. ${title}.`,
      span: edge.to.span,
      about: name,
      remedies: hasOwnCall(edge, graph.edges)
        ? [{ title, safe: false, mends: [{ kind: "split-join", edge }, ...defer] }]
        : [],
    };
  });
