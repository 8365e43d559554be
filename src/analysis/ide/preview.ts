import type { Finding } from "../model/finding";
import { END, type Graph, type GraphNode, type Name, type Router, type Span, START, type Target } from "../model/graph";
import { checkGraphs } from "../rules";
import { distinct } from "../../common/distinct";
import type { GraphPreview, PreviewEdge, PreviewNode, PreviewUnknown } from "./preview-model";
import type { Texts } from "../workspace/texts";

/** One line of a hover or a table. */
const MAX_REDUCER_TEXT = 80;

/** The graph as plain data to draw, with those of the workspace's `findings` that are about it. */
export function previewOf(graph: Graph, findings: Finding[], texts: Texts, outer: Graph[] = []): GraphPreview {
  const previewNode = (node: GraphNode): PreviewNode => ({
    name: node.name.text,
    place: texts.place(node.span),
    writes: writtenKeys(node),
    defer: node.defer,
    interrupts: node.interrupts.length > 0,
    partlyUnderstood: node.outcomes.some((outcome) => outcome.unknownWrites ?? outcome.unknownTargets),
    subgraph:
      node.subgraph && !outer.includes(node.subgraph)
        ? previewOf(node.subgraph, findings, texts, [...outer, graph])
        : undefined,
  });
  return {
    name: graph.name,
    language: graph.language,
    place: texts.place(graph.span),
    nodes: distinct(graph.nodes, (node) => node.name.text).map(previewNode),
    edges: edgesOf(graph, texts),
    channels: graph.channels.map(({ name, type, reducer, input, output, private: isPrivate }) => ({
      name: name.text,
      place: texts.place(name.span),
      type,
      reducer: reducer.kind,
      reducerText: reducerText(reducer.span, texts),
      writers: writersOf(graph, name.text),
      input,
      output,
      private: isPrivate,
    })),
    findings: findingsAbout(graph, findings, texts).map(({ rule, severity, message, span }) => ({
      rule,
      severity,
      message,
      place: texts.place(span),
    })),
    unknown: unknownsOf(graph, texts),
  };
}

export function unknownsOf(graph: Graph, texts: Texts): PreviewUnknown[] {
  return graph.unknown.map(({ reason, span }) => ({ reason, place: texts.place(span) }));
}

export function writersOf(graph: Graph, key: string): string[] {
  return [...new Set(graph.nodes.filter((node) => writtenKeys(node).includes(key)).map((node) => node.name.text))];
}

export function reducerText(span: Span | undefined, texts: Texts): string | undefined {
  if (!span) return undefined;
  const text = texts.slice(span).replace(/\s+/g, " ");
  return text.length > MAX_REDUCER_TEXT ? `${text.slice(0, MAX_REDUCER_TEXT - 1)}…` : text;
}

export function writtenKeys({ outcomes }: GraphNode): string[] {
  const own = outcomes.filter((outcome) => !outcome.command?.parent);
  return [...new Set(own.flatMap((outcome) => outcome.writes.map((write) => write.key.text)))];
}

function findingsAbout(graph: Graph, findings: Finding[], texts: Texts): Finding[] {
  if (!findings.length) return [];
  const key = ({ rule, span }: Finding): string => `${rule} ${span.start} ${span.file}`;
  const own = new Set(checkGraphs([graph], texts).findings.map(key));
  return findings.filter((finding) => own.has(key(finding)));
}

export function edgesOf(graph: Graph, texts: Texts): PreviewEdge[] {
  const edges: PreviewEdge[] = [];
  const add = (from: Name, to: Name, kind: PreviewEdge["kind"], label?: string): void => {
    edges.push({ from: from.text, to: to.text, kind, label, place: texts.place(to.span) });
  };

  for (const { from, to, join } of graph.edges) for (const source of from) add(source, to, join ? "join" : "edge");
  for (const router of graph.routers) {
    for (const target of targetsOf(router)) {
      if (target.send) add(router.from, target.node, "send");
      else if (!router.pathMap) add(router.from, target.node, "route");
    }
    for (const { label, node } of router.pathMap ?? []) {
      if (!isOnlySentTo(router, node.text))
        add(router.from, node, "route", label.text === node.text ? undefined : label.text);
    }
  }
  for (const node of graph.nodes) {
    const targets = gotosOf(node);
    for (const target of targets) add(node.name, target.node, target.send ? "send" : "goto");
    for (const end of node.ends ?? []) {
      if (!targets.some((target) => target.node.text === end.text)) add(node.name, end, "goto");
    }
  }

  const names = new Set([START, END, ...graph.nodes.map((node) => node.name.text)]);
  const drawable = edges.filter(({ from, to }) => names.has(from) && names.has(to));
  return distinct(drawable, ({ from, to, kind, label }) => JSON.stringify([from, to, kind, label]));
}

export function targetsOf({ outcomes }: GraphNode | Router): Target[] {
  return outcomes.flatMap((outcome) => outcome.targets);
}

/** The node's targets in its own graph, with those that its subgraph reaches through `Command.PARENT`. */
export function gotosOf(node: GraphNode): Target[] {
  const fromSubgraph = node.subgraph?.nodes.flatMap(targetsOf).filter(({ parent }) => parent) ?? [];
  return [...targetsOf(node).filter(({ parent }) => !parent), ...fromSubgraph];
}

/** A path map also lists the nodes that its router reaches by `Send`. */
function isOnlySentTo(router: Router, node: string): boolean {
  const targets = targetsOf(router).filter((target) => target.node.text === node);
  return targets.length > 0 && targets.every((target) => target.send);
}
