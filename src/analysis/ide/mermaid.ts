import { END, START } from "../model/graph";
import type { GraphPreview, PreviewEdge } from "./preview-model";

const ARROWS: Record<PreviewEdge["kind"], { arrow: string; word?: string }> = {
  edge: { arrow: "-->" },
  join: { arrow: "-->", word: "join" },
  route: { arrow: "-.->" },
  goto: { arrow: "-.->", word: "goto" },
  send: { arrow: "==>", word: "Send" },
};

/** One flowchart. Several graphs each get a box, named by `title`. */
export function toMermaid(graphs: GraphPreview[], title: (graph: GraphPreview) => string): string {
  const lines = graphs.flatMap((graph, index) => {
    const body = drawing(graph, `g${index}`);
    return graphs.length === 1 ? body : box(`g${index}`, title(graph), body);
  });
  return ["flowchart TD", ...lines.map(indent)].join("\n");
}

/** Ids are generated, because a node's own name could be a Mermaid keyword. */
function drawing({ nodes, edges, unknown }: GraphPreview, prefix: string): string[] {
  const ids = new Map(nodes.map((node, index) => [node.name, `${prefix}_${index}`]));
  ids.set(START, `${prefix}_start`).set(END, `${prefix}_end`);
  return [
    `${prefix}_start(["START"])`,
    ...nodes.flatMap(({ name, subgraph }, index) => {
      const id = `${prefix}_${index}`;
      return subgraph ? box(id, name, drawing(subgraph, id)) : [`${id}[${quoted(name)}]`];
    }),
    ...(edges.some((edge) => edge.to === END) ? [`${prefix}_end(["END"])`] : []),
    ...edges.map(({ from, to, kind, label }) => {
      const text = label ?? ARROWS[kind].word;
      return `${ids.get(from)} ${ARROWS[kind].arrow}${text ? `|${quoted(text)}|` : ""} ${ids.get(to)}`;
    }),
    ...(unknown.length ? [`${prefix}_note>"Only partly understood"]`] : []),
  ];
}

function box(id: string, title: string, body: string[]): string[] {
  return [`subgraph ${id} [${quoted(title)}]`, ...body.map(indent), "end"];
}

function indent(line: string): string {
  return `  ${line}`;
}

/** Mermaid reads Markdown, HTML and its own syntax in a label, so punctuation is escaped, except inside a word. */
function quoted(text: string): string {
  const plain = /[\p{L}\p{M}\p{N}]+(?:[_./-][\p{L}\p{M}\p{N}]+)*| |(.)/gsu;
  const coded = text.replace(plain, (all, other?: string) => (other ? `#${other.codePointAt(0)};` : all));
  // Even between quotes, Mermaid takes "direction LR" for a statement.
  return `"${coded.replace(/(?<=direction) /g, "#32;") || " "}"`;
}
