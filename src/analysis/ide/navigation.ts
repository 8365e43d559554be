import type { Behaviour, Channel, Graph, GraphNode, Name, ReducerKind, Span } from "../model/graph";
import { distinct } from "../../common/distinct";
import { gotosOf, reducerText, targetsOf, writersOf } from "./preview";
import type { Texts } from "../workspace/texts";

export interface Cursor {
  file: string;
  offset: number;
}

const MERGING: Record<ReducerKind, string> = {
  none: "No reducer: each update replaces the value, and two in one superstep throw InvalidUpdateError.",
  replace: "Its reducer replaces the value with each update.",
  append: "Its reducer appends each update.",
  sum: "Its reducer adds each update to the value.",
  messages: "Its reducer merges messages by id.",
  merge: "Its reducer merges each update into the value.",
  opaque: "It has a custom reducer.",
};

/** Markdown on the state key under the cursor: its reducer, and its writers in each graph that has it. */
export function hoverAt(cursor: Cursor, graphs: Graph[], texts: Texts): { span: Span; markdown: string } | undefined {
  const uses = graphs.flatMap((graph) => keyAt(cursor, graph, texts) ?? []);
  if (!uses[0]) return undefined;
  const paragraphs = uses.flatMap(({ graph, channel: { name, reducer } }) => {
    const source = reducerText(reducer.span, texts);
    const writers = writersOf(graph, name.text).map(code).join(", ");
    const partly = graph.nodes.some((node) => node.outcomes.some((outcome) => outcome.unknownWrites));
    const written = writers ? `written by ${writers}` : `no node ${partly ? "is known to write" : "writes"} it`;
    return [
      `State key ${code(name.text)}. ${MERGING[reducer.kind]}${source ? `\n\n${code(source)}` : ""}`,
      `In ${code(graph.name)}: ${written}.${partly ? " Some nodes' writes are unknown." : ""}`,
    ];
  });
  return { span: uses[0].span, markdown: [...new Set(paragraphs)].join("\n\n") };
}

/** From a node's name to where it is added, and from there to its function. From a key to its declaration. */
export function definitionsAt(cursor: Cursor, graphs: Graph[], texts: Texts): Span[] {
  const spans = graphs.flatMap((graph) => {
    const added = graph.nodes.filter((node) => covers(node.name.span, cursor)).map((node) => node.span);
    const named = nodesNamedAt(cursor, graph).map((node) => node.name.span);
    const key = keyAt(cursor, graph, texts);
    return [...added, ...named, ...(key?.certain ? [key.channel.name.span] : [])];
  });
  const elsewhere = spans.filter((span) => !covers(span, cursor));
  return distinct(elsewhere, ({ file, start }) => `${start} ${file}`);
}

function nodesNamedAt(cursor: Cursor, graph: Graph): GraphNode[] {
  const names: Name[] = graph.edges.flatMap((edge) => [...edge.from, edge.to]);
  for (const node of graph.nodes) {
    names.push(...(node.ends ?? []), ...gotosOf(node).map((target) => target.node));
  }
  for (const router of graph.routers) {
    names.push(router.from, ...(router.pathMap ?? []).map((path) => path.node));
    for (const { node, send } of targetsOf(router)) {
      const mapped = send ? undefined : router.pathMap?.find((path) => path.label.text === node.text);
      names.push({ span: node.span, text: mapped?.node.text ?? node.text });
    }
  }
  const wanted = new Set(names.filter((name) => covers(name.span, cursor)).map((name) => name.text));
  return graph.nodes.filter((node) => wanted.has(node.name.text));
}

interface KeyUse {
  graph: Graph;
  channel: Channel;
  span: Span;
  /** False for a read, which is matched only by the word under the cursor. */
  certain: boolean;
}

function keyAt(cursor: Cursor, graph: Graph, texts: Texts): KeyUse | undefined {
  const behaviours: Behaviour[] = [...graph.nodes, ...graph.routers];
  const writes = behaviours.flatMap(({ outcomes }) => outcomes.flatMap((outcome) => outcome.writes));
  const names = [...graph.channels.map(({ name }) => name), ...writes.map(({ key }) => key)];
  // A key from a spread or a built-in schema has a span whose text is not the key.
  const written = names.find(({ span, text }) => covers(span, cursor) && unquoted(texts.slice(span)) === text);
  const reads = behaviours.flatMap(({ reads }) => reads);
  const name = written ?? reads.find(({ span, how }) => how !== "implied" && covers(span, cursor));
  const channel = name && graph.channels.find((candidate) => candidate.name.text === name.text);
  return channel && { graph, channel, span: name.span, certain: name === written };
}

function covers({ file, start, end }: Span, cursor: Cursor): boolean {
  return file === cursor.file && start <= cursor.offset && cursor.offset <= end;
}

function unquoted(source: string): string {
  return source.replace(/^["'`]|["'`]$/g, "");
}

/** A Markdown code span that holds `text`, whatever backticks are in it. */
function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, gap] = ["`".repeat(longest + 1), longest ? " " : ""];
  return `${fence}${gap}${text.replace(/\s+/g, " ")}${gap}${fence}`;
}
