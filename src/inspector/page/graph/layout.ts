import dagre from "@dagrejs/dagre";
import { END, START } from "../../../recording/model";
import { edgeKey } from "../../edges";
import type { Drawing, DrawnEdge } from "../../view";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Route {
  points: Point[];
  label: Point;
}

export interface Layout {
  width: number;
  height: number;
  /** An opened subgraph's `inner` layout starts `HEADER_HEIGHT` below the top of its box. */
  nodes: Map<string, Box & { inner?: Layout }>;
  /** By `edgeKey`. An edge that a run revealed later may have none. */
  routes: Map<string, Route>;
}

/** In pixels: the height of a node's title in graph.css, and its border. */
const HEADER_HEIGHT = 28;
/** The width of a character of a node's name in pixels, so that the layout need not measure text. */
const CHARACTER_WIDTH = 7.3;
/** A longer name is cut, so that one node does not stretch the whole graph. */
const LONGEST_NAME = 32;

const layouts = new Map<string, Layout>();
/** Editing a previewed graph makes a new layout on each change, so the cache is emptied at this size. */
const MAX_LAYOUTS = 50;

export function pathTo(parent: string, name: string): string {
  return `${parent}/${encodeURIComponent(name)}`;
}

export function edgeLabel({ kind, label }: DrawnEdge): string | undefined {
  return label ?? { edge: undefined, route: undefined, join: "join", goto: "goto", send: "Send" }[kind];
}

/** Laid out once for each shape and set of opened subgraphs, so nothing moves between steps. */
export function layOut(drawing: Drawing, opened: readonly string[], path = ""): Layout {
  const within = opened.filter((other) => other.startsWith(`${path}/`)).map((other) => other.slice(path.length));
  const key = drawing.key + JSON.stringify(within.sort());
  const layout = layouts.get(key) ?? compute(drawing, opened, path);
  if (!layouts.has(key) && layouts.size >= MAX_LAYOUTS) layouts.clear();
  layouts.set(key, layout);
  return layout;
}

function compute(drawing: Drawing, opened: readonly string[], path: string): Layout {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 22, ranksep: 34, edgesep: 14, marginx: 14, marginy: 10 });
  // Numbers stand for the names, which could be anything, `__proto__` included.
  const ids = new Map<string, string>();
  const sizes = new Map<string, { width: number; height: number; inner?: Layout }>();
  sizes.set(START, { width: 60, height: 20 });
  for (const { name, subgraph, defer } of drawing.nodes) {
    const inner =
      subgraph && opened.includes(pathTo(path, name)) ? layOut(subgraph, opened, pathTo(path, name)) : undefined;
    const icons = [subgraph, defer, drawing.openRouters.includes(name)].filter(Boolean).length;
    const width = Math.min(name.length, LONGEST_NAME) * CHARACTER_WIDTH + 56 + icons * 19;
    sizes.set(name, { width: Math.max(width, inner?.width ?? 0), height: HEADER_HEIGHT + (inner?.height ?? 0), inner });
  }
  if (drawing.openRouters.length > 0 || drawing.edges.some(({ to }) => to === END))
    sizes.set(END, { width: 60, height: 20 });
  for (const [name, { width, height }] of sizes) {
    ids.set(name, `n${ids.size}`);
    graph.setNode(ids.get(name)!, { width, height });
  }

  const labels = new Map<string, Partial<Point> & { points?: Point[] }>();
  for (const edge of [...drawing.edges, ...likelyEdges(drawing)]) {
    const [from, to, text] = [ids.get(edge.from), ids.get(edge.to), edgeLabel(edge)];
    if (!from || !to || from === to) continue;
    const label = text ? { width: Math.min(text.length, LONGEST_NAME) * 6, height: 12, labelpos: "c" } : {};
    graph.setEdge(from, to, label, `e${labels.size}`);
    labels.set(edgeKey(edge), label as object);
  }
  dagre.layout(graph);

  const nodes: Layout["nodes"] = new Map();
  for (const [name, size] of sizes) {
    const { x, y } = graph.node(ids.get(name)!) as Point;
    nodes.set(name, { ...size, x: x - size.width / 2, y: y - size.height / 2 });
  }
  const routes: Layout["routes"] = new Map();
  for (const [key, { points, x, y }] of labels) {
    if (points) routes.set(key, { points, label: { x: x ?? points[1]!.x, y: y ?? points[1]!.y } });
  }
  const { width = 0, height = 0 } = graph.graph() as Partial<Box>;
  return { width, height, nodes, routes };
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
