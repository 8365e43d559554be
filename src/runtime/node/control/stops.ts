import type { Failure, Json, ProbeCommand, SourcePosition, StopReason } from "../../protocol";
import { onAbort } from "./aborts";
import { Changes } from "./edits";
import type { Connection } from "../connection";
import type { Run } from "../record/run";
import { RunningStep } from "./running-step";
import type { Runnable } from "../seam/internals";
import { interruptsOf, isInterrupt, isQuestion } from "../seam/signals";
import { supplyAnswer } from "../seam/steering";
import { describeFailure } from "../sources";
import type { TaskRecord } from "../record/tasks";
import type { Thread } from "./thread";

export type RunCommand = Extract<ProbeCommand, { run: number }>;

interface Stop {
  reason: StopReason;
  error?: Failure;
  /** The task that waits here, in the middle of a superstep. */
  record?: TaskRecord;
  source?: SourcePosition;
  /** That task's interrupt, which the debugger can answer. */
  question?: { interrupt: unknown; answer(value: Json): void };
}

const ABORTED =
  "The application aborted this run while it was stopped: its own signal or timeout fired, or it stopped reading " +
  "the stream. The run ends when you continue. If a timeout did it, raise or remove that while you debug.";

/** Interrupts that the user has seen already, in the subgraph that raised them. */
const shown = new WeakSet<object>();

/** Holds a run at its stops until the debugger lets it go. */
export class Stops {
  /** The task at whose first line the line debugger is to stop. */
  into: string | undefined;
  readonly step: RunningStep;

  private readonly changes: Changes;
  private receive: ((command: RunCommand | undefined) => void) | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private abortReported = false;

  constructor(
    readonly run: Run,
    private readonly connection: Connection,
    readonly thread: Thread,
  ) {
    this.step = new RunningStep(run);
    this.changes = new Changes(run, this.step, connection);
  }

  /** False if the run is not stopped. */
  handle(command: RunCommand): boolean {
    const { receive } = this;
    if (receive) receive(command);
    else if (command.type === "rewind" && this.step.isUnderWay) this.obey(command, { reason: "step" });
    else return false;
    return true;
  }

  release(): void {
    this.receive?.(undefined);
  }

  // While a run passes its boundaries, these two add one turn of the microtask queue each, the least that can be held.
  // With `await` they would add many, and the reader of a stream would overtake the next superstep.
  tick(tick: () => Promise<boolean>): Promise<boolean> {
    // A run of quick steps may never yield to the event loop, which would deliver a Pause.
    this.connection.poll();
    return this.changes.plan(tick).then(
      (more) => {
        const stop = !(more && this.run.isMergingInput) && this.stopBetweenSteps(more);
        return stop ? stop.then((again) => (again ? this.tick(tick) : more)) : more;
      },
      async (error: unknown) => {
        if (await this.stopFor(error)) return this.tick(tick);
        throw error;
      },
    );
  }

  runTasks(running: Promise<void>): Promise<void> {
    return this.step.wait(running, async (error) => {
      if (!isInterrupt(error)) this.run.guard(() => this.run.tasksFailed(error));
      if (!(await this.stopFor(error))) throw error;
    });
  }

  /** The stop before a task of the functional API, which no boundary comes before. Nothing if the run passes it. */
  beforeCall(record: TaskRecord, locate: () => SourcePosition | undefined): Promise<unknown> | undefined {
    this.connection.poll();
    if (this.thread.passes([record.task.name])) return undefined;
    return this.stop({ reason: "call", record, source: this.run.guard(locate) });
  }

  /** Asks the user where `invoke` is interrupted, and runs it again with the answer, as a resumed run would. */
  answering(record: TaskRecord, invoke: Runnable["invoke"]): Runnable["invoke"] {
    if (!this.thread.isDriven) return invoke;
    return async (input, config) => {
      for (;;) {
        try {
          return await invoke(input, config);
        } catch (interrupt) {
          if (!isQuestion(interrupt) || !isNews(interrupt)) throw interrupt;
          const answer = (value: Json) => (config = supplyAnswer(record.task, config, value));
          if (!(await this.stop({ reason: "interrupt", record, question: { interrupt, answer } }))) throw interrupt;
        }
      }
    };
  }

  private stopBetweenSteps(more: boolean): Promise<boolean> | false {
    const { run } = this;
    const { status } = run.seam.loop;
    if (status === "out_of_steps") {
      const message = "The run reached its recursion limit without hitting a stop condition.";
      return this.stop({ reason: "exception", error: { name: "GraphRecursionError", message } });
    }
    const nodes = [...run.tasks.keys()].map(({ name }) => name);
    const passes = this.thread.passes(nodes, run.written);
    if (more || status === "done") this.changes.keep();
    return !passes && this.stop({ reason: more ? "step" : "end" });
  }

  private async stopFor(error: unknown): Promise<boolean> {
    if (isInterrupt(error)) return isNews(error) && this.stop({ reason: "interrupt" });
    return this.run.statusAfter(error) === "error" && this.stop({ reason: "exception", error: describeFailure(error) });
  }

  /** True if the run does not go on as it would have: it is to plan again, or its interrupt was answered. */
  private async stop(stop: Stop): Promise<boolean> {
    const { record, question } = stop;
    const isAbandoned = () => this.run.isAbandoned || (record && this.step.abandoned.has(record.task));
    if (record) this.step.held.add(record);
    // Parallel tasks can stop at the same time, and a run has one stop at a time.
    const stopped = this.queue.then(async () => {
      if (isAbandoned()) return false;
      if (record && question) this.run.guard(() => this.run.taskEnded(record.task, question.interrupt));
      const clocks = record ? [...this.run.tasks.values()].filter((other) => other.waitsFor(record)) : [];
      const releases = [...clocks, this.run].map(({ clock }) => clock.hold());
      let root = this.run;
      for (; root.parent; root = root.parent.run) {
        releases.push(root.parent.record.clock.hold(), root.parent.run.clock.hold());
      }
      releases.push(onAbort(root.seam.loop.config.signal, () => this.reportAbort()));
      try {
        return await this.serve(stop);
      } finally {
        for (const release of releases) release();
      }
    });
    this.queue = stopped;
    const outcome = await stopped;
    if (record) this.step.held.delete(record);
    // Returning or throwing would run the rest of the node.
    return isAbandoned() ? new Promise(() => {}) : outcome;
  }

  private serve(stop: Stop): Promise<boolean> | boolean {
    if (!this.run.isWatched || this.run.hasEnded) return false;
    this.thread.stopped++;
    this.step.isStopped = true;
    const served = new Promise<boolean>((resolve) => {
      this.receive = (command) => {
        const outcome = command ? this.obey(command, stop) : false;
        if (outcome === undefined) return;
        this.receive = undefined;
        this.thread.stopped--;
        this.step.isStopped = false;
        resolve(outcome);
      };
    });
    this.announce(stop);
    return this.connection.hold(served);
  }

  private announce({ reason, error, record, source }: Stop): void {
    this.connection.send({ type: "stop", run: this.run.id, reason, error, task: record?.id, source });
  }

  /** Nothing if the run stays at this stop. */
  private obey(command: RunCommand, stop: Stop): boolean | undefined {
    this.thread.until = "until" in command ? command.until : undefined;
    if (command.type === "resume") {
      this.into = command.into;
      return false;
    }
    try {
      if (command.type === "set") return this.set(command, stop);
      if (command.type === "rewind") {
        this.changes.rewind(command);
        return true;
      }
      if (!stop.question) throw new Error("This run is not waiting for an answer from the debugger.");
      stop.question.answer(command.value);
      this.connection.send({ type: "reply", request: command.request });
      return true;
    } catch (error) {
      this.connection.send({ type: "reply", request: command.request, error: describeFailure(error).message });
      return undefined;
    }
  }

  private set(command: Extract<RunCommand, { type: "set" }>, stop: Stop): true | undefined {
    if (stop.reason !== "step" && this.run.seam.loop.status !== "done") {
      throw new Error("A value can be set only between supersteps. Use Restart Frame to go back to such a stop.");
    }
    if (this.changes.set(command)) return true;
    this.announce(stop);
    return undefined;
  }

  private reportAbort(): void {
    if (!this.abortReported) this.connection.send({ type: "problem", message: ABORTED });
    this.abortReported = true;
  }
}

function isNews(interrupt: unknown): boolean {
  const marks = interruptsOf(interrupt).length > 0 ? interruptsOf(interrupt) : [interrupt as object];
  const isNew = marks.some((mark) => !shown.has(mark));
  for (const mark of marks) shown.add(mark);
  return isNew;
}
