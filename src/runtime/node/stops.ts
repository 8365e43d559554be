import type { Failure, Json, ProbeCommand, StopReason } from "../protocol";
import { allowListeners, onAbort } from "./aborts";
import type { Connection } from "./connection";
import { History } from "./history";
import type { Run } from "./run";
import { isSteerable, type Runnable, type SteerableLoop, type Task } from "./seam/internals";
import { interruptsOf, isInterrupt, isQuestion } from "./seam/signals";
import { edit, supplyAnswer, withoutInterruptBefore } from "./seam/steering";
import { describeFailure } from "./sources";
import type { TaskRecord } from "./tasks";
import { revive } from "./values/revive";

export type RunCommand = Extract<ProbeCommand, { run: number }>;

interface Stop {
  reason: StopReason;
  error?: Failure;
  /** The task whose interrupt can be answered, and how. */
  question?: { record: TaskRecord; answer(value: Json): void };
}

/** Interrupts that the user has seen already, in the subgraph that raised them. */
const shown = new WeakSet<object>();

/** Holds a run between its supersteps, and carries out the debugger's commands there. */
export class Stops {
  /** The task at whose first line the line debugger is to stop. */
  into: string | undefined;
  /** Those of the graphs that this run's tasks have invoked, while they last. */
  readonly inner = new Set<Stops>();
  /** The tasks of supersteps that Restart Frame has left unfinished. None of their code runs any more. */
  readonly abandoned = new WeakSet<Task>();

  private readonly steering: { loop: SteerableLoop; history: History } | undefined;
  private receive: ((command: RunCommand | undefined) => void) | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  /** The request that is answered once the loop has planned again. */
  private replanning: number | undefined;
  /** Ends the wait for the running superstep's tasks. */
  private leaveStep: (() => void) | undefined;
  private readonly asking = new Set<TaskRecord>();
  private abortReported = false;

  constructor(
    readonly run: Run,
    private readonly connection: Connection,
    /** The debugger invoked the graph, so no code of the application's is waiting for its interrupts. */
    private readonly isDriven: boolean,
    private stopsAtStart: boolean,
  ) {
    const { loop } = run.seam;
    if (isSteerable(loop)) this.steering = { loop, history: new History(run, loop) };
  }

  /** False if the run is not stopped. */
  handle(command: RunCommand): boolean {
    const { receive } = this;
    if (receive) receive(command);
    else if (command.type === "rewind" && this.leaveStep) this.obey(command, { reason: "step" });
    else return false;
    return true;
  }

  release(): void {
    this.receive?.(undefined);
  }

  async tick(tick: () => Promise<boolean>): Promise<boolean> {
    if (this.stopsAtStart) await this.stop({ reason: "start" });
    this.stopsAtStart = false;
    for (;;) {
      let more;
      try {
        more = await this.plan(tick);
      } catch (error) {
        if (await this.stopFor(error)) continue;
        throw error;
      }
      if (more && this.run.isMergingInput) return true;
      if (!(await this.stopBetweenSteps(more))) return more;
    }
  }

  async runTasks(running: Promise<void>): Promise<void> {
    try {
      const left = new Promise<void>((resolve) => (this.leaveStep = resolve));
      await Promise.race([running, left]).finally(() => (this.leaveStep = undefined));
    } catch (error) {
      if (!isInterrupt(error)) this.run.guard(() => this.run.tasksFailed(error));
      if (!(await this.stopFor(error))) throw error;
    }
  }

  /** Asks the user where `invoke` is interrupted, and runs it again with the answer, as a resumed run would. */
  answering(record: TaskRecord, invoke: Runnable["invoke"]): Runnable["invoke"] {
    if (!this.isDriven) return invoke;
    return async (input, config) => {
      for (;;) {
        try {
          return await invoke(input, config);
        } catch (error) {
          if (!isQuestion(error) || !isNews(error)) throw error;
          const answer = (value: Json) => (config = supplyAnswer(record.task, config, value));
          if (!(await this.stop({ reason: "interrupt", question: { record, answer } }, error))) throw error;
        }
      }
    };
  }

  private async plan(tick: () => Promise<boolean>): Promise<boolean> {
    const request = this.replanning;
    if (request === undefined || !this.steering) return tick();
    this.replanning = undefined;
    try {
      return await withoutInterruptBefore(this.steering.loop, tick);
    } finally {
      this.connection.send({ type: "reply", request });
    }
  }

  private stopBetweenSteps(more: boolean): Promise<boolean> {
    const { status } = this.run.seam.loop;
    if (status === "out_of_steps") {
      const message = "The run reached its recursion limit without hitting a stop condition.";
      return this.stop({ reason: "exception", error: { name: "GraphRecursionError", message } });
    }
    if (more || status === "done") this.run.guard(() => this.steering?.history.keep());
    return this.stop({ reason: more ? "step" : "end" });
  }

  private async stopFor(error: unknown): Promise<boolean> {
    if (isInterrupt(error)) return isNews(error) && this.stop({ reason: "interrupt" });
    return this.run.statusAfter(error) === "error" && this.stop({ reason: "exception", error: describeFailure(error) });
  }

  /** True if the run does not go on as it would have: it is to plan again, or its interrupt was answered. */
  private async stop(stop: Stop, interrupt?: unknown): Promise<boolean> {
    const { question } = stop;
    const isAbandoned = () => this.run.isAbandoned || (question && this.abandoned.has(question.record.task));
    if (question) this.asking.add(question.record);
    // Parallel tasks can ask at the same time, and a run has one stop at a time.
    const stopped = this.queue.then(async () => {
      if (isAbandoned()) return false;
      if (question) this.run.guard(() => this.run.taskEnded(question.record.task, interrupt));
      const clocks = question ? [question.record.clock, this.run.clock] : [this.run.clock];
      let root = this.run;
      for (; root.parent; root = root.parent.run) clocks.push(root.parent.record.clock, root.parent.run.clock);
      const releases = clocks.map((clock) => clock.hold());
      releases.push(onAbort(root.seam.loop.config.signal, () => this.reportAbort()));
      try {
        return await this.serve(stop);
      } finally {
        for (const release of releases) release();
      }
    });
    this.queue = stopped;
    const outcome = await stopped;
    if (question) this.asking.delete(question.record);
    // Returning or throwing would run the rest of the node.
    return isAbandoned() ? new Promise(() => {}) : outcome;
  }

  private serve(stop: Stop): Promise<boolean> | boolean {
    if (!this.run.isWatched || this.run.hasEnded) return false;
    const served = new Promise<boolean>((resolve) => {
      this.receive = (command) => {
        const outcome = command ? this.obey(command, stop) : false;
        if (outcome === undefined) return;
        this.receive = undefined;
        resolve(outcome);
      };
    });
    this.announce(stop);
    return this.connection.hold(served);
  }

  private announce({ reason, error, question }: Stop): void {
    this.connection.send({ type: "stop", run: this.run.id, reason, error, answerable: question && true });
  }

  /** Nothing if the run stays at this stop. */
  private obey(command: RunCommand, stop: Stop): boolean | undefined {
    if (command.type === "resume") {
      this.into = command.into;
      return false;
    }
    try {
      if (command.type === "set") return this.set(command, stop);
      if (command.type === "rewind") return this.rewind(command);
      if (!stop.question) throw new Error("This run is not waiting for an answer from the debugger.");
      stop.question.answer(command.value);
      this.connection.send({ type: "reply", request: command.request });
      return true;
    } catch (error) {
      this.connection.send({ type: "reply", request: command.request, error: describeFailure(error).message });
      return undefined;
    }
  }

  private set({ request, channel, value }: Extract<RunCommand, { type: "set" }>, stop: Stop): true | undefined {
    const { loop } = this.steer();
    const { run } = this;
    if (stop.reason !== "step" && loop.status !== "done") {
      throw new Error("A value can be set only between supersteps. Use Restart Frame to go back to such a stop.");
    }
    if (!run.state.has(channel)) throw new Error(`This graph has no channel "${channel}".`);
    const outcome = edit(run.seam.pregel, loop, channel, revive(value, run.state.values.get(channel)?.value));
    if (outcome === "refused") {
      throw new Error(`"${channel}" is a ${loop.channels[channel]?.lc_graph_name}, which cannot be set to this value.`);
    }
    this.connection.send({ type: "edit", run: run.id, channel, value: run.state.refresh(channel)?.ref ?? null });
    if (outcome === "planned") return this.planAgain(request);
    this.steering?.history.keep();
    run.sendPlan();
    this.connection.send({ type: "reply", request });
    this.announce(stop);
    return undefined;
  }

  private rewind({ request, step }: Extract<RunCommand, { type: "rewind" }>): true {
    const busy = this.busyNode();
    if (busy) throw new Error(`"${busy}" is still running in this superstep. Wait for it or Step Out, then restart.`);
    this.steer().history.goBackTo(step);
    if (this.leaveStep) this.abandonTasks();
    this.run.announce({ run: this.run.id, step });
    this.leaveStep?.();
    return this.planAgain(request);
  }

  /** A node of the running superstep, here or in a subgraph, that has not finished and is not held at a stop. */
  private busyNode(): string | undefined {
    if (!this.leaveStep) return undefined;
    for (const record of this.run.tasks.values()) {
      if (!record.ran || record.reported || this.asking.has(record)) continue;
      const inner = [...this.inner].filter(({ run }) => run.parent?.record === record);
      const isHeld = inner.length > 0 && inner.every((stops) => stops.receive ?? stops.leaveStep);
      const busy = isHeld ? inner.map((stops) => stops.busyNode()).find(Boolean) : record.task.name;
      if (busy) return busy;
    }
    return undefined;
  }

  private abandonTasks(): void {
    for (const { task, clock } of this.run.tasks.values()) {
      this.abandoned.add(task);
      clock.cancelAll();
    }
    this.run.clock.cancelAll();
    allowListeners(this.run.seam.loop.config.signal);
    for (const stops of this.inner) {
      stops.abandonTasks();
      stops.run.abandon();
    }
  }

  private planAgain(request: number): true {
    this.run.dropTasks();
    this.replanning = request;
    return true;
  }

  private steer(): NonNullable<Stops["steering"]> {
    if (this.steering) return this.steering;
    throw new Error("Superstep can watch this version of LangGraph, but does not know how to change its runs.");
  }

  private reportAbort(): void {
    if (this.abortReported) return;
    this.abortReported = true;
    const message =
      "The application aborted this run while it was stopped: its own signal or timeout fired, or it stopped reading " +
      "the stream. The run ends when you continue. If a timeout did it, raise or remove that while you debug.";
    this.connection.send({ type: "problem", message });
  }
}

function isNews(interrupt: unknown): boolean {
  const marks = interruptsOf(interrupt).length > 0 ? interruptsOf(interrupt) : [interrupt as object];
  const isNew = marks.some((mark) => !shown.has(mark));
  for (const mark of marks) shown.add(mark);
  return isNew;
}
