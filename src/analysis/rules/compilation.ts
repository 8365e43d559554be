import type { Graph, GraphNode } from "../model";

/** Whether every node and edge is known and the building is over, as it is not in half-typed code. */
export function isFinished({ complete, compilations }: Graph): boolean {
  return complete.nodes && complete.edges && compilations.length > 0;
}

/** The nodes that LangGraph.js refuses to compile. It asks only whether anything names a node as its target. */
export function refusedNodes(graph: Graph): GraphNode[] {
  if (graph.language !== "javascript" || !isFinished(graph)) return [];
  if (graph.routers.some(({ unknownPathMap }) => unknownPathMap)) return [];
  const targets = [
    ...graph.edges.map(({ to }) => to),
    ...graph.routers.flatMap(({ pathMap = [] }) => pathMap.map(({ node }) => node)),
    ...graph.nodes.flatMap(({ ends = [] }) => ends),
  ];
  const named = new Set(targets.map(({ text }) => text));
  const unmapped = graph.routers.filter(({ pathMap }) => !pathMap);
  return graph.nodes.filter(
    ({ name }) => !named.has(name.text) && unmapped.every(({ from }) => from.text === name.text),
  );
}
