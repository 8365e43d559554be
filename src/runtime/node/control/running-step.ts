import { allowListeners } from "./aborts";
import type { Run } from "../record/run";
import type { Task } from "../seam/internals";
import type { TaskRecord } from "../record/tasks";

/** The tasks of a run's superstep while they run, which Restart Frame can leave unfinished. */
export class RunningStep {
  /** Those of the graphs that the tasks have invoked, while these last. */
  readonly inner = new Set<RunningStep>();
  /** The tasks that wait at a stop of their own. */
  readonly held = new Set<TaskRecord>();
  /** None of their code runs any more. */
  readonly abandoned = new WeakSet<Task>();
  /** Whether the run is at a stop. */
  isStopped = false;

  private endWait: (() => void) | undefined;

  constructor(private readonly run: Run) {}

  get isUnderWay(): boolean {
    return this.endWait !== undefined;
  }

  /** Settles as `running` does, with `recover` to catch its error, or at `leave`. */
  wait(running: Promise<void>, recover: (error: unknown) => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      const end = (outcome?: () => Promise<void>) => {
        if (this.endWait !== end) return;
        this.endWait = undefined;
        resolve(outcome?.());
      };
      this.endWait = end;
      running.then(
        () => end(),
        (error: unknown) => end(() => recover(error)),
      );
    });
  }

  /** A node, here or in a subgraph, that has not finished and is not held at a stop. */
  busyNode(): string | undefined {
    if (!this.isUnderWay) return undefined;
    const open = [...this.run.tasks.values()].filter((one) => this.held.has(one) || (one.ran && !one.reported));
    for (const [index, record] of open.entries()) {
      if (this.held.has(record) || open.slice(index + 1).some((later) => record.waitsFor(later))) continue;
      const inner = [...this.inner].filter(({ run }) => run.parent?.record === record);
      const isHeld = inner.length > 0 && inner.every((step) => step.isStopped || step.isUnderWay);
      const busy = isHeld ? inner.map((step) => step.busyNode()).find(Boolean) : record.task.name;
      if (busy) return busy;
    }
    return undefined;
  }

  leave(): void {
    if (!this.isUnderWay) return;
    this.abandonTasks();
    this.endWait?.();
  }

  private abandonTasks(): void {
    for (const { task, clock } of this.run.tasks.values()) {
      this.abandoned.add(task);
      clock.cancelAll();
    }
    this.run.clock.cancelAll();
    allowListeners(this.run.seam.loop.config.signal);
    for (const step of this.inner) {
      step.abandonTasks();
      step.run.abandon();
    }
  }
}
