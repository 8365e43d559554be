import { ENGINES } from "../model/engines";
import type { Graph, GraphNode } from "../model/graph";
import { compatible } from "../schedule/conditions";
import { waysOf, wiringOf } from "../schedule/wiring";
import { defineRule, type FixProposal, type Report } from "./support/rule";

export const nameClash = defineRule({
  id: "name-clash",
  severity: "error",
  summary: "A node's name is reserved, repeated or a state key.",
  check: (graph) => [
    ...graph.nodes.flatMap((node) => clash(graph, node) ?? []),
    ...graph.channels
      .filter(({ name }) => ENGINES[graph.language].reservedKeys.includes(name.text))
      .map(({ name }) => ({
        message: `LangGraph keeps the name \`${name.text}\` for itself, so the graph does not compile. Rename the key.`,
        span: name.span,
      })),
  ],
});

function clash(graph: Graph, node: GraphNode): Report | undefined {
  const { text, span } = node.name;
  const { stations, channels } = wiringOf(graph);
  const report = (problem: string): Report => ({
    message: `${problem}, so LangGraph throws while the graph is built. Rename the node.`,
    span,
    about: text,
  });
  if (ENGINES[graph.language].reservedNodeNames.includes(text))
    return report(`LangGraph keeps the name \`${text}\` for itself`);
  const character = /[:|]/.exec(text)?.[0];
  if (character) return report(`A node's name cannot contain \`${character}\``);

  const sameName = stations.get(text)!.nodes;
  const earlier = sameName.slice(0, sameName.indexOf(node)).find(({ when }) => compatible([...when, ...node.when]));
  // Two unrelated conditions may still exclude each other.
  if (
    earlier &&
    (earlier.when.length === 0 || node.when.length === 0 || JSON.stringify(earlier.when) === JSON.stringify(node.when))
  ) {
    const related = [{ span: earlier.name.span, message: "The first is added here." }];
    return { ...report(`The graph already has a node named \`${text}\``), related };
  }

  const channel = channels.get(text);
  if (ENGINES[graph.language].nodeMayBeNamedLikeKey || !channel || channel.private) return undefined;
  return {
    ...report(`\`${text}\` is also a state key`),
    related: [{ span: channel.name.span, message: "The key is declared here." }],
    fixes: renameNode(graph, text),
  };
}

function renameNode(graph: Graph, from: string): FixProposal[] {
  const to = from.includes("_") ? `${from}_node` : `${from}Node`;
  if (graph.unknown.length > 0 || wiringOf(graph).stations.has(to)) return [];
  const names = [
    ...graph.nodes.flatMap((node) => [
      node.name,
      ...(node.ends ?? []),
      ...waysOf(node).flatMap(({ targets }) => targets.map(({ node }) => node)),
    ]),
    ...graph.edges.flatMap(({ from, to }) => [...from, to]),
    ...graph.routers.flatMap(({ from: source, pathMap, outcomes }) => {
      // The labels of an object are not node names, but those of a list are.
      const labelled = pathMap?.some(({ label, node }) => label.text === from && label.span.start !== node.span.start);
      const targets = outcomes.flatMap(({ targets }) => targets).filter(({ send }) => send ?? !labelled);
      return [source, ...(pathMap ?? []).map(({ node }) => node), ...targets.map(({ node }) => node)];
    }),
  ];
  const intents = names.filter(({ text }) => text === from).map((name) => ({ kind: "rename" as const, name, to }));
  return [{ title: `Rename the node to \`${to}\``, intents }];
}
