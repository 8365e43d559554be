// A graph arranged by node: path maps are applied, and subgraphs are reduced to what their parent sees of them.
import {
  type Channel,
  type Condition,
  type Edge,
  type Graph,
  type GraphNode,
  type Outcome,
  type Router,
  START,
  type Target,
  type Write,
} from "../model/graph";
import { groupBy, memo } from "../model/weak-memo";
import { subgraphWays } from "./subgraph";

export interface Update {
  write: Write;
  /** When the task gives the key a value of its own. Absent if it never does. */
  produced?: Condition[];
  /** The task hands the key back whenever it was given a value for it. */
  echoed: boolean;
}

/** An outcome as this graph sees it. */
export interface Way {
  outcome: Outcome;
  when: Condition[];
  updates: Update[];
  /** Node names, not labels. They may be END or name no node. */
  targets: Target[];
  /** `Command.PARENT`: the update and targets are the parent's, and no edge is followed. */
  leaves: boolean;
}

/** A node, or START, with all that leads on from it. */
export interface Station {
  name: string;
  /** Several where the arms of an `if` add the same name. None for START. */
  nodes: GraphNode[];
  ways: Way[];
  edges: Edge[];
  joins: Edge[];
  routers: { router: Router; ways: Way[] }[];
}

export interface Wiring {
  graph: Graph;
  start: Station;
  stations: Map<string, Station>;
  channels: Map<string, Channel>;
}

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

export function toWay(outcome: Outcome): Way {
  const leaves = Boolean(outcome.command?.parent) || outcome.targets.some((target) => target.parent);
  const updates = outcome.writes.map((write) =>
    write.via === "whole-state" && write.origin === "same"
      ? { write, echoed: true }
      : { write, produced: write.when, echoed: false },
  );
  return {
    outcome,
    when: outcome.when,
    leaves,
    updates: leaves ? [] : updates,
    targets: leaves ? [] : outcome.targets,
  };
}

function routerWays({ outcomes, pathMap, unknownPathMap }: Router): Way[] {
  const mapped = (target: Target): Target[] => {
    if (target.send || !(pathMap ?? unknownPathMap)) return [target];
    const route = pathMap?.find(({ label }) => label.text === target.node.text);
    return route ? [{ ...target, node: { text: route.node.text, span: target.node.span } }] : [];
  };
  return outcomes.map((outcome) => ({ ...toWay(outcome), updates: [], targets: outcome.targets.flatMap(mapped) }));
}

export function isDeferred(station: Station): boolean {
  return station.nodes.some((node) => node.defer);
}

/** The node's ways and those of its routers. */
export function allWays(station: Station): Way[] {
  return [...station.ways, ...station.routers.flatMap(({ ways }) => ways)];
}

/** Whether the station may lead somewhere that the source does not show. */
export function leadsAnywhere(station: Station): boolean {
  return (
    station.routers.some(({ router }) => router.unknownPathMap) ||
    allWays(station).some((way) => way.outcome.unknownTargets && !way.leaves)
  );
}
