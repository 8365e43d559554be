// What waits for the user along with a stopped run, and what must not.
import cluster from "node:cluster";
import { Server } from "node:net";
import type { Run } from "../record/run";
import type { TaskRecord } from "../record/tasks";

export function rootOf(run: Run): Run {
  return run.parent ? rootOf(run.parent.run) : run;
}

/** Stops the time of `run`, of its stopped task `record`, and of all that wait for them. The result starts it again. */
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
