// Which clocks pause along with a stopped run, and whether the rest of the process must keep running.
import cluster from "node:cluster";
import { Server } from "node:net";
import type { Run } from "../record/run";
import type { TaskRecord } from "../record/tasks";

export function rootOf(run: Run): Run {
  return run.parent ? rootOf(run.parent.run) : run;
}

/** Pauses the clocks of `run`, its stopped task `record`, and all that wait for them. Returns the resume function. */
export function holdClocks(run: Run, record: TaskRecord | undefined): () => void {
  const waiting = record ? [...run.tasks.values()].filter((other) => other.waitsFor(record)) : [];
  const releases = [run, ...waiting].map(({ clock }) => clock.hold());
  if (run.madeIn) releases.push(run.madeIn.holdClocks());
  if (run.parent) releases.push(holdClocks(run.parent.run, run.parent.record));
  return () => releases.forEach((release) => release());
}

/** Whether the process takes requests. A cluster's worker gets them through its primary. */
export function isServer(): boolean {
  // The public `getActiveResourcesInfo` cannot tell a server on a Unix socket from any other pipe.
  const handles = (process as { _getActiveHandles?: () => unknown[] })._getActiveHandles?.() ?? [];
  return cluster.isWorker || handles.some((handle) => handle instanceof Server);
}
