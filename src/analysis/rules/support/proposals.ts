// Fixes that more than one rule proposes.
import { ENGINES } from "../../model/engines";
import { contains, sameSpan } from "../../model/span";
import { groupBy, memo } from "../../model/weak-memo";
import {
  type Channel,
  type Edge,
  END,
  type Graph,
  type GraphNode,
  type Outcome,
  type Span,
  type Write,
} from "../../model/graph";
import { hasComputedGoto, waysOf, wiringOf } from "../../schedule/wiring";
import type { EditIntent, Reducer } from "../../model/edit-intent";
import type { FixProposal } from "./rule";
import { named } from "./wording";

const REDUCER_NAMES: Record<Reducer, string> = {
  append: "a reducer that appends",
  sum: "a reducer that adds up",
  merge: "a reducer that merges objects",
  messages: "the messages reducer",
  replace: "a reducer that keeps the last value",
};

const writesByKey = memo((graph: Graph) => {
  const writes = graph.nodes.flatMap(({ outcomes }) => outcomes.flatMap(({ writes }) => writes));
  return groupBy(
    writes.filter(({ via }) => via !== "subgraph"),
    ({ key }) => key.text,
  );
});

export function writesTo(graph: Graph, key: string): readonly Write[] {
  return writesByKey(graph).get(key) ?? [];
}

/** The reducers that suit the key's type, the likeliest first. An untyped key is judged by what is written to it. */
export function suitableReducers(graph: Graph, channel: Channel): Reducer[] {
  const written = writesTo(graph, channel.name.text).filter(({ via }) => via === "own");
  if (written.some(({ messages }) => messages) && ["list", "other"].includes(channel.type)) return ["messages"];
  const evident = written.map(({ type, items }) => (items === undefined ? type : "list")).find(Boolean);
  switch (channel.type === "other" ? evident : channel.type) {
    case "messages":
      return ["messages"];
    case "list":
      return ["append"];
    case "number":
      return ["sum", "replace"];
    case "object":
      return ["merge", "replace"];
    case "string":
    case "boolean":
    case "other":
    case undefined:
      return ["replace"];
  }
}

export function setReducer(graph: Graph, channel: Channel, reducer: Reducer, preferred: boolean): FixProposal {
  // Nodes that return old plus new must stop doing so, or the new reducer doubles the old value.
  const rebuilt = writesTo(graph, channel.name.text).filter(
    ({ via, origin, overwrite }) =>
      (reducer === "append" || reducer === "sum") && via === "own" && origin === "extended" && !overwrite,
  );
  return {
    title: `Give ${named(channel.name.text)} ${REDUCER_NAMES[reducer]}`,
    preferred,
    intents: [
      { kind: "set-reducer", channel, reducer },
      ...rebuilt.map((write): EditIntent => ({ kind: "only-new-items", write })),
    ],
  };
}

/** Whether appending is all that the key's writers can mean: each gives new items, and none filters or clears. */
export function onlyGrows(graph: Graph, channel: Channel): boolean {
  const writes = writesTo(graph, channel.name.text);
  const subgraphs = graph.nodes.flatMap(({ subgraph }) => subgraph?.channels ?? []);
  return (
    writes.every(({ via, origin, items }) => via === "own" && origin !== "extended" && origin !== "subset" && items) &&
    !subgraphs.some(({ name }) => name.text === channel.name.text)
  );
}

function accumulatingKeys({ channels }: Graph): string[] {
  return channels
    .filter(({ reducer }) => ["append", "sum", "messages"].includes(reducer.kind))
    .map(({ name }) => name.text);
}

export function returnChanges(graph: Graph, { mutations }: GraphNode, outcome: Outcome): EditIntent {
  return { kind: "return-changes", outcome, mutations, accumulating: accumulatingKeys(graph) };
}

export function collectChanges(graph: Graph, node: GraphNode): EditIntent {
  return { kind: "collect-changes", node, accumulating: accumulatingKeys(graph) };
}

export function deferNode(graph: Graph, node: GraphNode): EditIntent {
  return { kind: "defer", node, shared: !hasOwnCall(node, graph.nodes) };
}

/** Whether the call adds only this node or edge. One in a loop or a sequence cannot be edited for a single part. */
export function hasOwnCall(part: Edge | GraphNode, parts: (Edge | GraphNode)[]): boolean {
  // In `addNode({ a, b })`, each node counts as having its own call, since the fix can move it out.
  const place = (of: Edge | GraphNode): Span =>
    "name" in of && contains(of.call, of.name.span) ? of.name.span : of.call;
  return parts.every((other) => other === part || !sameSpan(place(other), place(part)));
}

/** Lists `targets` in the node's `ends`, which only JavaScript needs. */
export function declareEnds(graph: Graph, node: GraphNode, targets: string[]): EditIntent[] {
  const { stations } = wiringOf(graph);
  const ends = [...new Set(targets)].filter(
    (target) => (target === END || stations.has(target)) && !node.ends?.some(({ text }) => text === target),
  );
  return ENGINES[graph.language].checksReachability && ends.some((end) => end !== END)
    ? [{ kind: "add-ends", node, ends }]
    : [];
}

/** Removes the node's one static edge, and has the returns that relied on it go there by `goto`. */
export function routeByGotoAlone(graph: Graph, node: GraphNode): EditIntent[] | undefined {
  const station = wiringOf(graph).stations.get(node.name.text)!;
  const [edge, ...others] = station.edges.filter(({ to }) => to.text !== END);
  if (!edge || others.length > 0 || node.subgraph) return undefined;
  const alike = graph.edges.filter((other) => other !== edge && sameSpan(other.call, edge.call));
  if (alike.some(({ from }) => from[0]?.text === node.name.text)) return undefined;
  const ways = waysOf(node);
  const relying = ways
    .filter(
      ({ targets, exitsToParent, outcome }) =>
        targets.length === 0 && !exitsToParent && !outcome.invalid && !hasComputedGoto(outcome),
    )
    .map(({ outcome }) => outcome);
  if (relying.some((outcome) => outcome.unknownTargets)) return undefined;
  const targets = ways.flatMap(({ targets }) => targets.map(({ node }) => node.text));
  return [
    { kind: "remove-edge", edge, shared: alike.length > 0 },
    ...relying.map((outcome): EditIntent => ({ kind: "add-goto", outcome, node: edge.to.text })),
    ...declareEnds(graph, node, [...targets, edge.to.text]),
  ];
}
