import { type Condition, type Edge, END, type Graph, type GraphNode, type Outcome, type Span } from "../model/graph";
import { contains, spanId } from "../model/span";
import { groupBy, memo } from "../model/weak-memo";
import { compatible } from "../schedule/conditions";
import { withoutPredecessor } from "../schedule/paths";
import { isDeferred, leadsAnywhere, type Station, toWay, type Way, type Wiring } from "../schedule/stations";
import { hasComputedGoto, waysOf, wiringOf } from "../schedule/wiring";
import { computedGoto, isFinished } from "./support/compilation";
import { routeByGotoAlone } from "./support/proposals";
import { defineRule, type FixProposal, type Report } from "./support/rule";
import { listed, named } from "./support/wording";

/** An edge or router that LangGraph follows as well as a goto. */
interface Overlap {
  way: Way;
  kind: "edge" | "router";
  call: Span;
  to: string[];
}

export const gotoWithStaticEdge = defineRule({
  id: "goto-with-static-edge",
  severity: "warning",
  summary: "A node routes with goto and also has an edge elsewhere.",
  check: (graph) => conflictsIn(graph).map(({ node, overlaps }) => report(graph, node, overlaps)),
});

/** The overlaps of each node with each of its edges and routers. */
const conflictsIn = memo((graph: Graph) => {
  const wiring = wiringOf(graph);
  return graph.nodes.flatMap((node) => {
    const station = wiring.stations.get(node.name.text)!;
    const ways = [...waysOf(node), ...inferredWays(node, wiring)];
    const overlaps = ways.flatMap((way) => (way.targets.length > 0 ? overlapsOf(way, station, wiring) : []));
    return [...groupBy(overlaps, ({ call }) => call).values()].map((overlaps) => ({ node, overlaps }));
  });
});

/** Each reported edge, with the graph as it would be if only the returns that have no goto followed that edge. */
export const strayEdgesOf = memo((graph: Graph): { cause: string; to: string; without: Graph }[] =>
  conflictsIn(graph).flatMap(({ node, overlaps }) => {
    const edge = edgeAt(graph, node, overlaps[0]!);
    if (!edge || node.subgraph) return [];
    const routed = (outcome: Outcome): Outcome =>
      outcome.targets.length > 0 || hasComputedGoto(outcome)
        ? outcome
        : { ...outcome, targets: [{ node: edge.to, parent: false, when: edge.when }] };
    const nodes = graph.nodes.map((each) => (each === node ? { ...node, outcomes: node.outcomes.map(routed) } : each));
    return {
      cause: causeId(node, edge.call),
      to: edge.to.text,
      without: { ...graph, nodes, edges: graph.edges.filter((each) => each !== edge) },
    };
  }),
);

function edgeAt({ edges }: Graph, node: GraphNode, { call }: Overlap): Edge | undefined {
  return edges.find((edge) => edge.call === call && edge.from[0]?.text === node.name.text);
}

function causeId({ name }: GraphNode, call: Span): string {
  return `edge ${spanId(call)} ${name.text}`;
}

/** A graph's only computed goto must lead to the nodes that nothing else leads to. */
function inferredWays(node: GraphNode, wiring: Wiring): Way[] {
  const computed = computedGoto(node);
  if (!computed || !isFinished(wiring.graph)) return [];
  if ([...wiring.stations.values()].filter(leadsAnywhere).length > 1) return [];
  const { span } = computed;
  return withoutPredecessor(wiring).map(({ name }) =>
    toWay({ span, when: [], writes: [], targets: [{ node: { text: name, span }, parent: false, when: [] }] }),
  );
}

function overlapsOf(way: Way, { edges, routers }: Station, { stations }: Wiring): Overlap[] {
  const repeats = (name: string): boolean => way.targets.some(({ node, send }) => !send && node.text === name);
  // An edge to a deferred node is deliberate: that node runs after the goto's branch.
  const rival = (name: string): boolean => stations.has(name) && !repeats(name) && !isDeferred(stations.get(name)!);
  const possible = (when: Condition[]): boolean => compatible([...way.when, ...when]);
  if (way.outcome.unknownTargets && !way.outcome.assumed) return [];
  return [
    ...edges
      .filter(({ to, when }) => rival(to.text) && possible(when))
      .map(({ call, to }): Overlap => ({ way, kind: "edge", call, to: [to.text] })),
    ...routers.flatMap(({ router, ways }): Overlap[] => {
      const routes = ways.filter(({ outcome }) => !outcome.invalid);
      const always = routes.every(
        ({ outcome, targets }) => !outcome.unknownTargets && targets.some(({ node }) => rival(node.text)),
      );
      const to = routes.flatMap(({ targets }) => targets.map(({ node }) => node.text));
      return to.length > 0 && always && possible(router.when) ? [{ way, kind: "router", call: router.call, to }] : [];
    }),
  ];
}

function report(graph: Graph, node: GraphNode, overlaps: Overlap[]): Report {
  const { way, kind, call, to } = overlaps[0]!;
  const name = named(node.name.text);
  const gotos = overlaps.flatMap(({ way }) => way.targets.map(({ node }) => node));
  const goes = listed(
    gotos.map(({ text }) => text),
    "or",
  );
  const also = kind === "edge" ? `its static edge to ${listed(to)}` : `its router, which picks ${listed(to, "or")},`;
  const result = gotos.every(({ text }) => text === END) ? "the run does not end" : "both run in the next superstep";
  const edge = edgeAt(graph, node, overlaps[0]!);
  const relies = waysOf(node).some(({ targets, outcome }) => targets.length === 0 && !hasComputedGoto(outcome));
  const advice = edge
    ? `Remove the edge and route by goto alone${relies ? ", also in the returns that have none yet" : ""}.`
    : "Route by goto or by the router, not both.";
  const sendsThere = overlaps.every(({ way }) => way.targets.every(({ node, send }) => send && to.includes(node.text)));
  const problem = sendsThere
    ? `${name} starts ${goes} with a Send, but ${also} is still followed, so ${goes} runs once more, on the whole state.`
    : `${name} goes to ${goes} with goto, but ${also} is still followed, so ${result}.`;
  return {
    message: `${problem} ${advice}`,
    cause: { id: causeId(node, call), note: "This is followed too." },
    span: edge ? edgeSpan(edge.from[0]!.span, edge.to.span, call) : way.targets[0]!.node.span,
    about: `${name} ${to.join()}`,
    related: [
      ...(edge ? gotos.map(({ text, span }) => ({ span, message: `${name} goes to ${named(text)} here.` })) : []),
      ...(edge ? [] : [{ span: call, message: `The router of ${name} is added here.` }]),
    ],
    fixes: edge ? removeEdge(graph, node, edge.to.text) : [],
  };
}

/** The span of the edge's two names, since a call in a chain may begin many lines above. */
function edgeSpan(from: Span, to: Span, call: Span): Span {
  return contains(call, from) && contains(call, to) && from.start < to.start ? { ...from, end: to.end } : call;
}

function removeEdge(graph: Graph, node: GraphNode, to: string): FixProposal[] {
  const intents = routeByGotoAlone(graph, node);
  if (!intents) return [];
  const rewrites = intents.some(({ kind }) => kind === "add-goto");
  const isShared = intents.some((intent) => intent.kind === "remove-edge" && intent.shared);
  const stillReached = waysOf(node).some(({ targets }) => targets.some(({ node }) => node.text === to));
  const title = `Remove the static edge to ${named(to)}${rewrites ? " and go there with goto" : ""}`;
  return [{ title, preferred: !rewrites && stillReached && !isShared, intents }];
}
