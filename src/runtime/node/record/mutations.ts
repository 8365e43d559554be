import type { ProbeEvent } from "../../protocol";
import type { ChannelMerging } from "./merge";
import type { Mutation, State } from "./state";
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
  return [...blamed, ...[...inPlace].map(([channel, tasks]): Blame => ({ channel, by: "reducer", tasks }))];
}

/** Compares the whole state, for changes that no one task can be named for. */
export function unblamedMutations(state: State, by: Blame["by"]): Blame[] {
  return state.findMutations().map(({ channel, value }) => ({ channel, by, tasks: [], value }));
}
