// Which lines a drawing needs, before they have a place.
import { END, START } from "../../../recording/model";
import { edgeKey } from "../../edges";
import type { Drawing, DrawnEdge } from "../../view";
import type { Connector } from "./geometry";

export type Link = Omit<Connector, "points" | "label">;

/** A longer label is a sentence, which would push the nodes apart. */
const LONGEST_LABEL = 60;

export function edgeLabel({ kind, label }: DrawnEdge): string | undefined {
  if (label) return label.length > LONGEST_LABEL ? `${[...label].slice(0, LONGEST_LABEL).join("")}…` : label;
  return { edge: undefined, route: undefined, join: "join", goto: "goto", send: "Send" }[kind];
}

/** One link for each edge, or for an edge and its return. Such a pair points away from START. */
export function linksOf(drawing: Drawing): Link[] {
  const edges = [...drawing.edges, ...likelyEdges(drawing)].filter(({ from, to }) => from !== to);
  const reached = new Set([START]);
  for (const name of reached) for (const { from, to } of edges) if (from === name) reached.add(to);
  const order = [...reached];
  const links: Link[] = [];
  const isForward = ({ from, to }: DrawnEdge) => order.indexOf(from) <= order.indexOf(to);
  for (const edge of [...edges.filter(isForward), ...edges.filter((other) => !isForward(other))]) {
    const [key, text] = [edgeKey(edge), edgeLabel(edge)];
    const outward = links.find(({ from, to, returnKey }) => from === edge.to && to === edge.from && !returnKey);
    if (!outward) links.push({ from: edge.from, to: edge.to, key, text });
    else {
      outward.returnKey = key;
      outward.text = [...new Set([outward.text, text])].filter(Boolean).join(" ⇄ ");
    }
  }
  return links;
}

/**
 * Guessed edges, which shape the layout but are not drawn. A node that no declared edge leads to is placed below the
 * router that probably leads to it, so that there is room for the edge once a run takes it.
 */
function likelyEdges({ nodes, edges, openRouters }: Drawing): DrawnEdge[] {
  const reached = new Set(edges.map(({ to }) => to));
  const likely: DrawnEdge[] = [];
  let previous = START;
  let router = openRouters.find((name) => name === START || reached.has(name));
  for (const { name } of nodes) {
    if (reached.has(name)) previous = name;
    else likely.push({ from: router ?? previous, to: name, kind: "route" });
    if (openRouters.includes(name)) router = name;
  }
  if (!reached.has(END)) for (const from of openRouters) likely.push({ from, to: END, kind: "route" });
  return likely;
}
