// Hover and Go to Definition.
import { distinct } from "../../common/distinct";
import { END, type Graph, type GraphNode, type ReducerKind, type Span, START } from "../model/graph";
import { spanId } from "../model/span";
import type { Texts } from "../workspace/texts";
import { nameAt } from "./names/cursor";
import type { Project } from "./names/project";
import { covers, type Cursor, type Subject } from "./names/uses";
import { edgesOf, reducerText, writersOf, writtenKeys } from "./preview";
import type { PreviewEdge } from "./preview-model";

export type { Cursor };

const MERGING: Record<ReducerKind, string> = {
  none: "No reducer: each update replaces the value, and two in one superstep throw InvalidUpdateError.",
  replace: "Its reducer replaces the value with each update.",
  append: "Its reducer appends each update.",
  sum: "Its reducer adds each update to the value.",
  messages: "Its reducer merges messages by id.",
  merge: "Its reducer merges each update into the value.",
  opaque: "It has a custom reducer.",
};

/** Markdown on the node or state key under the cursor, for each graph that has it. */
export function hoverAt(project: Project, cursor: Cursor): { span: Span; markdown: string } | undefined {
  const found = nameAt(project, cursor);
  const paragraphs = found?.subjects.flatMap((subject) =>
    subject.kind === "key"
      ? describeKey(subject, project.texts)
      : nodesOf(subject).map((node) => describeNode(node, subject.graph, project.texts)),
  );
  return found && paragraphs?.length
    ? { span: found.span, markdown: [...new Set(paragraphs)].join("\n\n") }
    : undefined;
}

/** From a node's name to where it is added, and from there to its function. From a key to its declaration. */
export function definitionsAt(project: Project, cursor: Cursor): Span[] {
  const spans = (nameAt(project, cursor)?.subjects ?? []).flatMap((subject) =>
    subject.kind === "key"
      ? subject.graph.channels.flatMap(({ name }) => (name.text === subject.text ? name.span : []))
      : nodesOf(subject).map((node) => (covers(node.name.span, cursor) ? node.span : node.name.span)),
  );
  return distinct(
    spans.filter((span) => !covers(span, cursor)),
    spanId,
  );
}

/** The nodes that the user has added, without those that LangGraph makes of error handlers. */
export function ownNodes({ kind, nodes, variants = [] }: Graph): GraphNode[] {
  const all = kind ? [] : [...nodes, ...variants.flatMap((variant) => variant.nodes)];
  return distinct(
    all.filter(({ name }) => !/^__(default_)?error_handler__/.test(name.text)),
    ({ name }) => name.text,
  );
}

/** The node that a name stands for, or that a label leads to. */
function nodesOf({ text, graph, router }: Subject): GraphNode[] {
  const names = router?.pathMap?.flatMap(({ label, node }) => (label.text === text ? node.text : [])) ?? [text];
  return graph.nodes.filter(({ name }) => names.includes(name.text));
}

function describeKey({ graph, text }: Subject, texts: Texts): string[] {
  const { reducer } = graph.channels.find(({ name }) => name.text === text)!;
  const source = reducerText(reducer.span, texts);
  const writers = writersOf(graph, text).map(code).join(", ");
  const partly = graph.nodes.some((node) => node.outcomes.some((outcome) => outcome.unknownWrites));
  const written = writers ? `written by ${writers}` : `no node ${partly ? "is known to write" : "writes"} it`;
  const reads = (task: Pick<GraphNode, "reads">) => task.reads.some((read) => read.text === text);
  const readers = new Set([
    ...graph.nodes.filter(reads).map(({ name }) => code(name.text)),
    ...graph.routers.filter(reads).map(({ from }) => `the router after ${nodeCode(from.text)}`),
  ]);
  const read = readers.size ? `; read by ${[...readers].join(", ")}` : "";
  return [
    `State key ${code(text)}. ${MERGING[reducer.kind]}${source ? `\n\n${code(source)}` : ""}`,
    `In ${code(graph.name)}: ${written}${read}.${partly ? " Some nodes' writes are unknown." : ""}`,
  ];
}

function describeNode(node: GraphNode, graph: Graph, texts: Texts): string {
  const { text } = node.name;
  const edges = edgesOf(graph, texts);
  const step = (name: string, { kind, label }: PreviewEdge) =>
    nodeCode(name) + (kind === "edge" ? "" : ` (${kind === "send" ? "Send" : kind}${label ? ` ${code(label)}` : ""})`);
  const isOpen = ({ outcomes }: Pick<GraphNode, "outcomes">) => outcomes.some(({ unknownTargets }) => unknownTargets);
  const line = (title: string, items: string[], hasMore: boolean) => {
    const known = [...new Set(items)].join(", ");
    return `- ${title}: ${known ? `${known}${hasMore ? ", and perhaps more" : ""}` : hasMore ? "not known" : "nothing"}`;
  };
  const notes = [
    node.subgraph && `It runs the graph ${code(node.subgraph.name)}.`,
    node.defer && "It is deferred.",
    node.interrupts.length > 0 && "It may interrupt.",
  ];
  return [
    [`Node ${code(text)} of ${code(graph.name)}.`, ...notes.filter(Boolean)].join(" "),
    "",
    line(
      "Reads",
      node.reads.map((read) => code(read.text)),
      node.readsUnknown,
    ),
    line(
      "Writes",
      writtenKeys(node).map(code),
      node.outcomes.some(({ unknownWrites }) => unknownWrites),
    ),
    line(
      "Comes after",
      edges.flatMap((edge) => (edge.to === text ? step(edge.from, edge) : [])),
      !graph.complete.edges || [...graph.nodes, ...graph.routers].some(isOpen),
    ),
    line(
      "Goes to",
      edges.flatMap((edge) => (edge.from === text ? step(edge.to, edge) : [])),
      !graph.complete.edges || [node, ...graph.routers.filter(({ from }) => from.text === text)].some(isOpen),
    ),
  ].join("\n");
}

function nodeCode(name: string): string {
  return name === START ? "START" : name === END ? "END" : code(name);
}

/** A Markdown code span that holds `text`, whatever backticks are in it. */
function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, gap] = ["`".repeat(longest + 1), longest ? " " : ""];
  return `${fence}${gap}${text.replace(/\s+/g, " ")}${gap}${fence}`;
}
