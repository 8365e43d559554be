import type { GraphNode, Outcome, Write } from "../model/graph";
import { reachable, reachedFrom } from "./paths";
import { type Station, toWay, type Update, type Way, type Wiring } from "./stations";

/** A subgraph returns every output key that has a value, or leaves early through `Command.PARENT`. */
export function subgraphWays(node: GraphNode, inner: Wiring): Way[] {
  const stations = [...reachable(inner)];
  const exits = stations.flatMap(({ ways }) => ways).filter((way) => way.exitsToParent);
  const ways = exits.map(({ outcome }) => toWay(inParent(outcome)));
  if (exits.length > 0 && !stations.some((station) => canFinish(station, inner))) return ways;

  const updates = outputs(node, inner, stations);
  const outcome: Outcome = { span: node.name.span, when: [], writes: updates.map(({ write }) => write), targets: [] };
  // An unknown destination inside the subgraph may be a `Command.PARENT`.
  outcome.unknownTargets = stations.flatMap(({ ways }) => ways).find((way) => way.outcome.unknownTargets)
    ?.outcome.unknownTargets;
  return [{ outcome, when: [], updates, targets: [], exitsToParent: false }, ...ways];
}

function inParent(outcome: Outcome): Outcome {
  return {
    ...outcome,
    // The conditions test the subgraph's state, not the parent's.
    when: [],
    command: undefined,
    targets: outcome.targets.map((target) => ({ ...target, parent: false })),
  };
}

function canFinish({ ways, edges, routers }: Station, { stations }: Wiring): boolean {
  const stops = (way: Way): boolean => !way.exitsToParent && !way.targets.some(({ node }) => stations.has(node.text));
  return (
    ways.some(stops) && !edges.some(({ to }) => stations.has(to.text)) && routers.every(({ ways }) => ways.some(stops))
  );
}

function outputs({ name: { span } }: GraphNode, inner: Wiring, stations: Station[]): Update[] {
  const certain = reachedFrom([inner.start], ({ edges }) =>
    edges.flatMap(({ to }) => inner.stations.get(to.text) ?? []),
  );
  return inner.graph.channels
    .filter((channel) => channel.output)
    .map(({ name: { text }, input, hasDefault, type }) => {
      const producing = (way: Way): Update | undefined =>
        way.updates.find(({ write, produced }) => write.key.text === text && produced);
      const always =
        hasDefault ||
        [...certain].some(
          ({ ways }) =>
            ways.some(producing) && ways.every((way) => way.exitsToParent || producing(way)?.produced?.length === 0),
        );
      const sometimes = stations.some(({ ways }) => ways.some(producing));
      const write: Write = {
        key: { text, span },
        value: span,
        via: "subgraph",
        origin: sometimes ? "unknown" : "same",
        type,
        overwrite: false,
        when: [],
      };
      const produced = always ? [] : sometimes ? [{ subject: `writes ${text}`, holds: true }] : undefined;
      return { write, produced, echoed: input };
    });
}
