// A graph arranged by node: path maps are applied, and subgraphs are reduced to what their parent sees of them.
import { type Graph, type GraphNode, type Outcome, type Router, START, type Target } from "../model/graph";
import { groupBy, memo } from "../model/weak-memo";
import { allWays, type Station, toWay, type Way, type Wiring } from "./stations";
import { subgraphWays } from "./subgraph";

export const wiringOf: (graph: Graph) => Wiring = memo((graph) => {
  const edges = groupBy(
    graph.edges.flatMap((edge) => edge.from.map((from) => ({ from, edge }))),
    ({ from }) => from.text,
  );
  const routers = groupBy(graph.routers, (router) => router.from.text);
  const stations = new Map<string, Station>();
  for (const [name, nodes] of groupBy(graph.nodes, (node) => node.name.text).set(START, [])) {
    const leaving = (edges.get(name) ?? []).map(({ edge }) => edge);
    const ways = nodes.flatMap(waysOf);
    stations.set(name, {
      name,
      nodes,
      ways: ways.length > 0 ? ways : [toWay({ span: graph.span, when: [], writes: [], targets: [] })],
      edges: leaving.filter((edge) => !edge.join),
      joins: leaving.filter((edge) => edge.join),
      routers: (routers.get(name) ?? []).map((router) => ({ router, ways: routerWays(router) })),
    });
  }
  const channels = new Map(graph.channels.map((channel) => [channel.name.text, channel]));
  return { graph, start: stations.get(START)!, stations, channels };
});

export const waysOf: (node: GraphNode) => Way[] = memo((node) => {
  const ways = node.subgraph
    ? subgraphWays(node, wiringOf(node.subgraph))
    : node.outcomes.flatMap((outcome) => withDeclaredEnds(outcome, node)).map(toWay);
  return ways.map((way) => ({ ...way, when: [...node.when, ...way.when] }));
});

/** Whether every task of the node is started by a Send, and so is given a payload in place of the state. */
export function isOnlySent({ graph, stations }: Wiring, name: string): boolean {
  const starts = [...stations.values()]
    .flatMap(allWays)
    .flatMap(({ targets }) => targets.filter(({ node }) => node.text === name));
  return starts.length > 0 && starts.every(({ send }) => send) && !graph.edges.some(({ to }) => to.text === name);
}

export function hasComputedGoto({ command, unknownTargets, targets }: Outcome): boolean {
  return command?.onlyUpdates === false && !command.parent && unknownTargets !== undefined && targets.length === 0;
}

/** A computed goto is taken to be any one of the node's `ends`, though LangGraph does not hold it to them. */
function withDeclaredEnds(outcome: Outcome, { ends = [] }: GraphNode): Outcome[] {
  if (!hasComputedGoto(outcome) || ends.length === 0) return [outcome];
  return ends.map(({ text }) => ({
    ...outcome,
    assumed: true,
    targets: [{ node: { text, span: outcome.unknownTargets!.span }, parent: false, when: [] }],
  }));
}

function routerWays({ outcomes, pathMap, unknownPathMap }: Router): Way[] {
  const mapped = (target: Target): Target[] => {
    if (target.send || !(pathMap ?? unknownPathMap)) return [target];
    const route = pathMap?.find(({ label }) => label.text === target.node.text);
    if (!route) return [];
    // A label that is listed several times may be in the map under any of their conditions.
    const isOnly = pathMap!.every((other) => other === route || other.label.text !== route.label.text);
    const when = [...target.when, ...((isOnly && route.when) || [])];
    return [{ ...target, when, node: { text: route.node.text, span: target.node.span } }];
  };
  return outcomes.map((outcome) => ({ ...toWay(outcome), updates: [], targets: outcome.targets.flatMap(mapped) }));
}
