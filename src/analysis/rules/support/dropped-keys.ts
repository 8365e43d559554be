// Tells whether anything can miss a key that LangGraph drops from an update.
import { END, type Graph, type Name } from "../../model/graph";
import { allWays, type Station, type Wiring } from "../../schedule/stations";

/** Words for what a graph is run for. Progress reports and diagnostics have other names. */
const NAMES_OUTPUT =
  /(^|_)(final|answer|response|reply|result|output|report|summary|draft|verdict|decision|generation)s?$|^final_/;

function looksLikeOutput(key: string): boolean {
  return NAMES_OUTPUT.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase());
}

/** Where code that has called the graph reads a member of this name. */
export function readByCaller({ compilations }: Graph, key: string): Name | undefined {
  return compilations
    .flatMap(({ calls }) => calls)
    .flatMap(({ laterReads }) => laterReads)
    .find(({ text }) => text === key);
}

/** Whether all that a node returns is dropped, so that it might as well return nothing. */
export function storesNothing({ ways }: Station, isDropped: (key: Name) => boolean): boolean {
  return ways.every(
    ({ outcome, updates, targets, exitsToParent }) =>
      !outcome.unknownWrites &&
      !outcome.unknownTargets &&
      !exitsToParent &&
      targets.length === 0 &&
      updates.every(({ write, echoed }) => echoed || isDropped(write.key)),
  );
}

function mayEndRun(station: Station): boolean {
  const next = [
    ...[...station.edges, ...station.joins].map(({ to }) => to),
    ...allWays(station).flatMap(({ targets }) => targets.map(({ node }) => node)),
  ];
  return next.length === 0 || next.some(({ text }) => text === END);
}

/** Whether the key looks like the graph's output, and the result may reach code that is not seen. */
export function mayBeAwaited({ graph, channels, stations }: Wiring, station: Station, key: string): boolean {
  const runs = graph.compilations.flatMap(({ calls }) => calls).filter(({ action }) => action === "run");
  // A caller that picks other keys from the result shows what it wants.
  if (runs.length > 0 && runs.every(({ laterReads }) => laterReads.some(({ text }) => channels.has(text))))
    return false;
  const feedsLastNode = station.edges.some(({ to }) => stations.has(to.text) && mayEndRun(stations.get(to.text)!));
  return looksLikeOutput(key) && (mayEndRun(station) || feedsLastNode || /^final/i.test(key));
}
