import type { DrawnEdge } from "./view";

/** Tells the lines of a drawing apart. A Send travels along the route or goto that declares it, so those share one. */
export function edgeKey({ from, to, kind }: DrawnEdge): string {
  return JSON.stringify([from, to, kind === "edge" || kind === "join"]);
}
