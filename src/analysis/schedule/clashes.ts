import { type Channel, type Graph, readsKey, type Write } from "../model/graph";
import { ALWAYS, type Formula, NEVER } from "./bdd";
import { groupBy, memo } from "../model/weak-memo";
import { concurrentStations } from "./pairs";
import type { Schedule, Task } from "./plan";
import { findInSchedule, WORK_LIMIT } from "./schedule";
import type { Update, Wiring } from "./stations";
import { wiringOf } from "./wiring";
import { describeRoute } from "./witness";

export interface Writer {
  task: Task;
  write: Write;
  /** The task only returns the value that it was given. */
  echo: boolean;
}

/** Writes that a channel cannot take in one superstep. */
export interface Clash {
  channel: Channel;
  /** The writers in the earliest superstep that can fail, in one run that gets there by `path`. */
  writers: Writer[];
  path: string;
  /** Every write to the channel that clashes in some run. */
  involved: Writer[];
  everyRun: boolean;
}

export const clashesOf = memo((graph: Graph): Clash[] => {
  const wiring = wiringOf(graph);
  const concurrent = concurrentStations(wiring);
  const updates = groupBy(
    [...concurrent.keys()].flatMap((station) =>
      station.ways.flatMap((way) => way.updates.map((update) => ({ station, way, update }))),
    ),
    ({ update }) => keyOf(update),
  );
  return graph.channels.flatMap((channel) => {
    const written = updates.get(channel.name.text) ?? [];
    const exclusive = written.filter(({ update }) => excludesOthers(update, channel));
    const writers = new Set(exclusive.map(({ station }) => station));
    const twiceInOneWay = [...groupBy(exclusive, ({ way }) => way).values()].some(
      (alike) => new Set(alike.map(({ update }) => update.write.item)).size > 1,
    );
    if (!twiceInOneWay && ![...writers].some((a) => [...concurrent.get(a)!].some((b) => writers.has(b)))) return [];
    const filled = startsFilled(
      channel,
      wiring,
      written.map(({ update }) => update),
    );
    return findInSchedule(graph, (schedule) => clashOn(channel, schedule, filled)) ?? [];
  });
});

function keyOf({ write }: Update): string {
  return write.key.text;
}

function excludesOthers({ write }: Update, { reducer }: Channel): boolean {
  return reducer.kind === "none" || write.overwrite;
}

/** Whether the key has a value before any node runs. If the input is unknown, the nodes' use of the key decides. */
function startsFilled(channel: Channel, { graph, start, stations }: Wiring, updates: Update[]): boolean {
  const key = channel.name.text;
  if (channel.hasDefault) return true;
  if (!channel.input) return false;
  const inputs = graph.compilations.flatMap(({ invocations }) => invocations.map(({ inputKeys }) => inputKeys));
  if (inputs.some((keys) => keys?.includes(key))) return true;
  if (inputs.length > 0 && !inputs.includes(undefined)) return false;
  const first = start.edges.flatMap(({ to }) => stations.get(to.text)?.nodes ?? []);
  return first.some((task) => readsKey(task, key)) || !updates.some(({ produced }) => produced);
}

function clashOn(
  channel: Channel,
  { logic, steps, unfinished, complete }: Schedule,
  filledAtStart: boolean,
): Clash | undefined {
  const key = channel.name.text;
  const involved = new Map<Write, Writer>();
  const failures: Formula[] = [];
  let first: Pick<Clash, "writers" | "path"> | undefined;
  let filled = filledAtStart ? ALWAYS : NEVER;

  const given = ({ sent, causes }: Task): Formula => {
    if (!sent) return filled;
    const carries = causes.map(({ when, send }) =>
      send?.keys.some(({ text }) => text === key) ? when : logic.and(when, send?.spread ? filled : NEVER),
    );
    return logic.any(carries);
  };
  const writesOf = (task: Task): (Writer & { when: Formula })[] =>
    task.updates
      .filter(({ update }) => keyOf(update) === key && excludesOthers(update, channel))
      .map(({ update, produced, echoed }) => {
        const when = logic.or(produced, echoed === NEVER ? NEVER : logic.and(echoed, given(task)));
        return { task, write: update.write, echo: !update.produced, when: logic.and(task.runs, when) };
      });
  const echoes = steps
    .flat()
    .some(({ updates }) => updates.some(({ update }) => update.echoed && keyOf(update) === key));

  const everyRun = logic.within(WORK_LIMIT, () => {
    for (const tasks of steps) {
      // One update writes a key at most once, even if the conditions of its writes seem to overlap.
      const updates = tasks.flatMap((task) => [...groupBy(writesOf(task), ({ write }) => write.item).values()]);
      const writers = updates.flat();
      const [written, twice] = logic.atLeast(
        updates.map((writes) => logic.any(writes.map(({ when }) => when))),
        2,
      ) as [Formula, Formula];
      if (echoes) filled = logic.or(filled, written);
      if (twice === NEVER) continue;
      failures.push(twice);
      if (!first) {
        const holds = logic.example(twice);
        const together = updates.flatMap((writes) => writes.find(({ when }) => holds(when)) ?? []);
        first = {
          writers: together,
          path: describeRoute(
            together.map(({ task }) => task),
            holds,
          ),
        };
      }
      for (const writer of writers) {
        if (!involved.has(writer.write) && logic.and(writer.when, twice) !== NEVER) involved.set(writer.write, writer);
      }
      if (twice === ALWAYS) return true;
    }
    return complete && failures.length > 0 && logic.any([...failures, ...unfinished]) === ALWAYS;
  });
  return first && { channel, ...first, involved: [...involved.values()], everyRun: everyRun ?? false };
}
