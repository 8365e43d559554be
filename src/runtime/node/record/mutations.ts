import type { ProbeEvent } from "../../protocol";
import type { ChannelMerging } from "./merge";
import type { Mutation } from "./state";
import type { TaskRecord } from "./tasks";

export type Blame = Omit<Extract<ProbeEvent, { type: "mutation" }>, "type" | "run" | "step">;

/** Says who made the changes in place that were `found` before a merge, and those that its reducers made. */
export function blameMutations(found: Mutation[], records: TaskRecord[], merges: ChannelMerging[]): Blame[] {
  const inPlace = new Map(merges.flatMap(({ name, mutatedFor }) => (mutatedFor ? [[name, mutatedFor]] : [])));
  const routed = new Set(found.length > 0 ? records.filter(({ hasRouter }) => hasRouter).map(({ id }) => id) : []);
  const blamed = found.map(({ channel, value }): Blame => {
    const writers = inPlace.get(channel);
    // LangGraph has run the same reducer once already, on the live value, to show a router its node's update.
    if (writers?.some((id) => routed.has(id))) {
      inPlace.delete(channel);
      return { channel, by: "reducer", tasks: writers, value };
    }
    const tasks = records.filter((record) => record.couldReach(channel)).map(({ id }) => id);
    return { channel, by: "task", tasks, value };
  });
  const byReducers = [...inPlace].map(([channel, tasks]): Blame => ({ channel, by: "reducer", tasks }));
  return [...blamed, ...byReducers, ...sideEffects(merges)];
}

function sideEffects(merges: ChannelMerging[]): Blame[] {
  const latest = new Map(merges.flatMap((merge) => merge.sideEffects).map(({ channel, value }) => [channel, value]));
  // The result of a channel that was written has the change already.
  const isWritten = (channel: string) => merges.some((merge) => merge.name === channel && merge.report(undefined));
  return [...latest].map(([channel, value]) => ({
    channel,
    by: "reducer",
    tasks: [],
    value: isWritten(channel) ? undefined : value,
  }));
}
