// The tasks that are planned or running in this process, for code that has only LangGraph's config to go by.
import type { Config } from "../seam/internals";
import { parentTaskOf } from "../seam/loop";
import type { Run } from "./run";
import type { TaskRecord } from "./tasks";

export interface RunningTask {
  run: Run;
  record: TaskRecord;
}

/** By LangGraph's task id. */
export const runningTasks = new Map<string, RunningTask>();

/** The task in which a subgraph, router, model or tool was called. A callback's `{ metadata }` is config enough. */
export function findRunningTask(config: Config): RunningTask | undefined {
  return runningTasks.get(parentTaskOf(config) ?? "");
}
