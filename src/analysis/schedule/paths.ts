// Reachability between nodes, ignoring conditions and timing.
import { memo } from "../model/weak-memo";
import { allWays, type Station, type Wiring } from "./stations";

/** `starts` and everything reachable from them through `next`, nearest first. */
export function reachedFrom<T>(starts: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const seen = new Set(starts);
  for (const item of seen) for (const following of next(item)) seen.add(following);
  return seen;
}

const arrows = memo(({ stations }: Wiring) => {
  const next = memo((station: Station) => {
    const names = [
      ...[...station.edges, ...station.joins].map((edge) => edge.to),
      ...allWays(station).flatMap((way) => way.targets.map((target) => target.node)),
    ];
    return [...new Set(names.flatMap(({ text }) => stations.get(text) ?? []))];
  });
  return { next, later: memo((station: Station) => reachedFrom(next(station), next)) };
});

export function successors(wiring: Wiring, station: Station): Station[] {
  return arrows(wiring).next(station);
}

/** What can run after `station`, itself included only if it lies on a cycle. */
export function downstream(wiring: Wiring, station: Station): Set<Station> {
  return arrows(wiring).later(station);
}

export function reachable(wiring: Wiring): Set<Station> {
  return new Set([wiring.start, ...downstream(wiring, wiring.start)]);
}

/** The nodes that no edge, route or goto is known to lead to. */
export function withoutPredecessor(wiring: Wiring): Station[] {
  const stations = [...wiring.stations.values()];
  const entered = new Set([wiring.start, ...stations.flatMap((station) => successors(wiring, station))]);
  return stations.filter((station) => !entered.has(station));
}

export function hasCycle(wiring: Wiring): boolean {
  return [...reachable(wiring)].some((station) => downstream(wiring, station).has(station));
}

/**
 * Ranks each task's decisions so that those of one branch are adjacent, and the turns of a cycle follow each other.
 * This order has the largest effect on the size of the formulas, and so on the time taken.
 */
export function decisionRanks(wiring: Wiring, horizon: number): (station: Station, step: number) => number {
  const finished: Station[] = [];
  const seen = new Set<Station>();
  const visit = (station: Station): void => {
    seen.add(station);
    for (const next of successors(wiring, station)) if (!seen.has(next)) visit(next);
    finished.push(station);
  };
  visit(wiring.start);
  const order = finished.reverse();
  const depths = new Map([[wiring.start, 0]]);
  for (const [station, depth] of depths) {
    for (const next of successors(wiring, station)) if (!depths.has(next)) depths.set(next, depth + 1);
  }
  const offset = memo((station: Station) => {
    const later = downstream(wiring, station);
    const cycle = order.findIndex(
      (other) => other === station || (later.has(other) && downstream(wiring, other).has(station)),
    );
    return (cycle * (horizon + 1) - depths.get(station)!) * order.length + order.indexOf(station);
  });
  return (station, step) => offset(station) + step * order.length;
}
