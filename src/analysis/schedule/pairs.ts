import type { Name } from "../model/graph";
import { memo } from "../model/weak-memo";
import { reachable } from "./paths";
import { allWays, isDeferred, type Station, type Way, type Wiring } from "./stations";

interface Start {
  station: Station;
  sent: boolean;
}

/**
 * For each station, the stations that might share a superstep with it. Ignoring conditions and the waiting of joins
 * finds every real pair and some more, cheaply, so most graphs need no schedule.
 */
export const concurrentStations = memo((wiring: Wiring): Map<Station, Set<Station>> => {
  const stations = [...reachable(wiring)];
  const concurrent = new Map(stations.map((station) => [station, new Set<Station>()]));
  const pending: [Station, Station][] = [];
  const pair = (a: Start, b: Start): void => {
    // A node that is triggered twice by name runs once.
    if ((a.station === b.station && !a.sent && !b.sent) || concurrent.get(a.station)!.has(b.station)) return;
    concurrent.get(a.station)!.add(b.station);
    concurrent.get(b.station)!.add(a.station);
    pending.push([a.station, b.station]);
  };
  const pairAll = (these: Start[], those: Start[]): void => {
    for (const a of these) for (const b of those) pair(a, b);
  };
  const start = ({ text }: Name, sent: boolean): Start[] => {
    const station = wiring.stations.get(text);
    return station ? [{ station, sent }] : [];
  };
  const startedBy = ({ targets }: Way): Start[] =>
    targets.flatMap(({ node, send }) => [...start(node, Boolean(send)), ...(send?.many ? start(node, true) : [])]);
  const byEdges = ({ edges, joins }: Station): Start[] => [...edges, ...joins].flatMap(({ to }) => start(to, false));
  const next = memo((station: Station): Start[] => {
    const all = [...byEdges(station), ...allWays(station).flatMap(startedBy)];
    return [...new Map(all.map((one) => [`${one.sent} ${one.station.name}`, one])).values()];
  });

  for (const station of stations) {
    const choices = [station.ways, ...station.routers.map(({ ways }) => ways)].map((ways) => ways.map(startedBy));
    for (const [i, options] of [[byEdges(station)], ...choices].entries()) {
      for (const together of options) together.forEach((one, at) => pairAll([one], together.slice(at + 1)));
      pairAll(options.flat(), choices.slice(i).flat(2));
    }
  }
  const deferred = stations.filter(isDeferred).map((station) => ({ station, sent: false }));
  pairAll(deferred, [...deferred, ...stations.flatMap(next).filter(({ sent }) => sent)]);
  for (const [a, b] of pending) pairAll(next(a), next(b));
  return concurrent;
});
