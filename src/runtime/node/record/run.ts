import type { Cause, ProbeEvent } from "../../protocol";
import { Clock } from "./clock";
import { ChannelMerging, reportMerges, writersOf } from "./merge";
import { type Blame, blameMutations, unblamedMutations } from "./mutations";
import { Causes } from "../seam/causes";
import { stateChannels } from "../seam/channels";
import { PULL, START, type Channel, type Seam, type Task } from "../seam/internals";
import { destinations, droppedKeys } from "../seam/outcome";
import { interruptsOf, isFailure, isInterrupt, parentCommandOf } from "../seam/signals";
import type { Session } from "../session";
import { describeFailure } from "../sources";
import { State, type Mutation } from "./state";
import { TaskRecord } from "./tasks";
import { field } from "../values/reflect";

export interface Parent {
  run: Run;
  record: TaskRecord;
}

type EndStatus = Extract<ProbeEvent, { type: "end" }>["status"];

/** Turns what one invocation of a graph does into events. */
export class Run {
  id = 0;
  readonly clock = new Clock();
  readonly state: State;
  /** The tasks of the step that is planned or running. */
  readonly tasks = new Map<Task, TaskRecord>();
  causes: Causes;
  /** The channels that the latest merge wrote. */
  written: string[] = [];
  hasEnded = false;
  isAbandoned = false;
  onEnd?: () => void;

  private broken = false;
  private taskCount = 0;
  private step = 0;
  private planned: object | undefined;
  private applied: TaskRecord[] | undefined;
  private merges: ChannelMerging[] = [];
  private mutations: Mutation[] = [];
  private failedPreviews: { name: string; values: unknown[] }[] = [];

  constructor(
    private readonly session: Session,
    readonly seam: Seam,
    private readonly graph: number,
    readonly parent: Parent | undefined,
  ) {
    const channels = stateChannels(seam.pregel).map((name) => [name, seam.loop.channels[name] as Channel] as const);
    this.state = new State(session.encoder, new Map(channels));
    this.causes = new Causes(seam);
    this.planned = seam.loop.tasks;
  }

  get isWatched(): boolean {
    return !this.broken && !this.isAbandoned && this.session.connection.mode !== "closed";
  }

  /** A fault in the probe ends the recording of this run, and nothing else. */
  guard<Result>(record: () => Result): Result | undefined {
    if (!this.isWatched) return undefined;
    try {
      return record();
    } catch (error) {
      this.fault(error);
      return undefined;
    }
  }

  fault(error: unknown): void {
    this.broken = true;
    this.session.fault(error);
  }

  announce(forkOf?: { run: number; step: number }): void {
    const { checkpointNamespace, config } = this.seam.loop;
    this.id = this.session.nextRunId();
    this.send({
      type: "run",
      run: this.id,
      graph: this.graph,
      namespace: checkpointNamespace.filter(Boolean),
      parent: this.parent && { run: this.parent.run.id, task: this.parent.record.id },
      forkOf,
      thread: config.configurable?.thread_id?.toString(),
      state: this.state.refreshAll(),
    });
  }

  /** The planned tasks will not run, or have run in a step that is being undone. */
  dropTasks(): void {
    for (const task of this.tasks.keys()) this.session.running.delete(task.id);
    this.tasks.clear();
    this.failedPreviews = [];
  }

  addTask(task: Task, cause: Cause): TaskRecord {
    const record = this.register(task, [cause]);
    const joins = this.causes.openJoins();
    this.send({ type: "plan", run: this.id, step: this.step, tasks: [record.planned], added: true, joins });
    return record;
  }

  sendPlan(): void {
    const tasks = [...this.tasks.values()].map((record) => record.planned);
    this.send({ type: "plan", run: this.id, step: this.step, tasks, joins: this.causes.openJoins() });
  }

  /** The program's code is about to run, and may never return or may end the process. */
  beforeTasks(): void {
    if (!this.isMergingInput) this.session.connection.pass();
  }

  get isMergingInput(): boolean {
    return this.tasks.size === 1 && this.tasks.keys().next().value?.name === START;
  }

  taskEnded(task: Task, error: unknown): void {
    const record = this.tasks.get(task);
    if (!record || record.reported) return;
    const { pregel } = this.seam;
    const capture = (value: unknown) => this.state.encoder.capture(value).ref;
    const isNode = error === undefined && !record.isCall;
    const dropped = isNode ? droppedKeys(pregel, task, record.returned, this.parent?.run.seam.pregel) : [];
    const interrupts = interruptsOf(error).map((interrupt) => capture(field(interrupt, "value")));
    record.reported = true;
    if (error !== undefined) record.measure();
    const leavesGraph = parentCommandOf(error) !== undefined;
    record.destinations =
      error === undefined || leavesGraph ? destinations(pregel, task, record.returned, leavesGraph) : [];
    this.send({
      type: "task",
      run: this.id,
      task: record.id,
      milliseconds: record.milliseconds,
      dropped: dropped.length > 0 ? dropped.map(([key, value]) => [key, capture(value)]) : undefined,
      goto: record.destinations.length > 0 ? record.destinations : undefined,
      error: isFailure(error) ? describeFailure(error) : undefined,
      interrupts: interrupts.length > 0 ? interrupts : undefined,
    });
    const lost = [...record.lostAssignments()].filter((channel) => this.state.has(channel));
    this.sendBlames(lost.map((channel) => ({ channel, by: "task", tasks: [record.id], lost: true })));
  }

  previewFailed(name: string, values: unknown[]): void {
    this.failedPreviews.push({ name, values });
  }

  /** Shows what a step that failed before its merge did to the state, and which merges its routers found failing. */
  tasksFailed(error: unknown): void {
    this.beforeMerge();
    const failure = describeFailure(error);
    const channels = this.failedPreviews.splice(0).flatMap(({ name, values }) => {
      const writers = [...this.tasks.values()].map((record) => writersOf(name, values, [record]));
      return (
        new ChannelMerging(this.state, name, values, writers.find((ids) => ids.length > 0) ?? []).report(failure) ?? []
      );
    });
    this.sendMutations();
    if (channels.length > 0) this.send({ type: "merge", run: this.id, step: this.step, channels });
  }

  beforeMerge(): void {
    for (const { task, writes } of this.tasks.values()) if (writes.length > 0) this.taskEnded(task, undefined);
    if ([...this.tasks.values()].some((record) => record.ran)) this.mutations.push(...this.state.findMutations());
    this.applied = undefined;
  }

  channelUpdating(name: string, values: unknown[]): ChannelMerging | undefined {
    this.applied ??= [...this.tasks.values()].sort((a, b) => a.lastRead - b.lastRead);
    if (!this.state.has(name)) return undefined;
    if (values.length === 0 && this.state.channels.get(name)?.operator) return undefined;
    const merge = new ChannelMerging(this.state, name, values, writersOf(name, values, this.applied));
    this.merges.push(merge);
    return merge;
  }

  /** LangGraph has ticked: it merged the finished step's writes and, unless the run ends here, planned the next. */
  afterMerge(error?: unknown): void {
    const { loop } = this.seam;
    if (this.tasks.size === 0) this.sendInputMerge(error);
    else if (this.applied || loop.step > this.step) {
      this.sendMerge(error);
      this.causes = this.causes.after(this.applied ?? [...this.tasks.values()]);
      if (!isFailure(error)) this.dropTasks();
    }
    if (loop.tasks === this.planned) return;
    this.planned = loop.tasks;
    this.step = loop.step;
    this.dropTasks();
    for (const task of Object.values(loop.tasks)) this.register(task, this.causes.of(task));
    this.sendPlan();
  }

  end(error: unknown): void {
    this.guard(() => {
      if (this.merges.length > 0) this.sendMerge(undefined, true);
      else this.tasksFailed(error);
    });
    this.dropTasks();
    this.hasEnded = true;
    this.onEnd?.();
    const failure = isFailure(error) ? describeFailure(error) : undefined;
    this.send({ type: "end", run: this.id, status: this.statusAfter(error), error: failure });
    if (!this.parent) this.session.connection.pass();
  }

  /** An outer run goes back, and this one is left where it stands for good. */
  abandon(): void {
    this.dropTasks();
    this.hasEnded = this.isAbandoned = true;
    this.onEnd?.();
    this.send({ type: "end", run: this.id, status: "aborted" });
  }

  statusAfter(error: unknown): EndStatus {
    const { status, config } = this.seam.loop;
    if (isInterrupt(error) || status === "draining") return "interrupted";
    if (!isFailure(error)) return "done";
    if (status === "out_of_steps") return "recursion-limit";
    return config.signal?.aborted ? "aborted" : "error";
  }

  private register(task: Task, causes: Cause[]): TaskRecord {
    const hasArgument = task.path?.[0] !== PULL && causes[0]?.kind !== "error";
    const argument = hasArgument ? this.state.encoder.capture(task.input).ref : undefined;
    const hasRouter = this.seam.pregel.builder?.branches[task.name] !== undefined;
    const record = new TaskRecord(`t${++this.taskCount}`, task, causes, argument, hasRouter);
    this.tasks.set(task, record);
    this.session.running.set(task.id, { run: this, record });
    return record;
  }

  /** A Command given as input updates the channels directly, in no step of its own. */
  private sendInputMerge(error: unknown): void {
    const channels = reportMerges(this.merges.splice(0), error);
    if (channels.length === 0) return;
    const id = `t${++this.taskCount}`;
    const step = this.seam.loop.step - 1;
    for (const update of channels.flatMap(({ updates }) => updates)) update.task = id;
    const tasks = [{ id, node: START, causes: [{ kind: "input" as const, from: [] }] }];
    this.send({ type: "plan", run: this.id, step, tasks, joins: [] });
    this.send({ type: "task", run: this.id, task: id, milliseconds: 0 });
    this.send({ type: "merge", run: this.id, step, channels });
  }

  private sendMerge(error: unknown, provisional?: true): void {
    this.sendMutations();
    const merges = this.merges.splice(0);
    const channels = reportMerges(merges, error);
    this.send({ type: "merge", run: this.id, step: this.step, channels, provisional });
    this.written = channels.map(({ name }) => name);
    // Another channel may hold the very object that a reducer changed.
    if (merges.some((merge) => merge.mutatedFor)) this.sendBlames(unblamedMutations(this.state, "reducer"));
  }

  private sendMutations(): void {
    this.sendBlames(blameMutations(this.mutations.splice(0), [...this.tasks.values()], this.merges));
  }

  private sendBlames(blames: Blame[]): void {
    for (const blame of blames) this.send({ type: "mutation", run: this.id, step: this.step, ...blame });
  }

  private send(event: ProbeEvent): void {
    this.session.connection.send(event);
  }
}
