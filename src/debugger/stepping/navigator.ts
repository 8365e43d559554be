import { nodeList, nodeOf, type Recording, type Step, type Task } from "../../recording";
import type { Client } from "../client";
import type { Position } from "../control";
import { refusals } from "../errors";
import type { Goal } from "./goals";
import { recordedStops } from "./recorded-stops";
import { type Stop, stopAt, type StopPolicy } from "./policy";
import { positionOf, tasksAhead } from "./positions";
import type { Thread } from "./thread";
import type { Threads } from "./threads";

export interface NavigatorHost {
  client: Client;
  recording: Recording;
  policy: StopPolicy;
  threads: Threads;
  /** Whether a line debugger can be asked for. */
  lineDebugging: boolean;
  /** Present for a saved recording, and called when the user goes on from its last stop. */
  endPlayback?: () => void;
  /** Makes every run report its next boundary. */
  reportBoundaries(): void;
  changed(): void;
}

/**
 * The stepping actions. From the live stop they let the program run; from any other they move through the recording.
 */
export class Navigator {
  constructor(private readonly host: NavigatorHost) {}

  /** Shows a saved recording, with each of its runs stopped at its entry. Returns false if it has no stop at all. */
  beginPlayback(): boolean {
    const { threads, policy } = this.host;
    const positions = this.positions().filter(({ run }) => policy.mayStop(run));
    for (const position of positions) threads.open(position.run).stop ??= stopAt(position, "entry");
    if (positions[0]) this.show(stopAt(positions[0], "entry"));
    return positions.length > 0;
  }

  /** Also resumes the runs that only wait at their entry. Returns whether no thread is left stopped. */
  continue(threadId: number, singleThread = false): boolean {
    const { threads, client } = this.host;
    const thread = threads.find(threadId);
    const atEntry = threads.all.filter((other) => other.stop?.reason === "entry" && other.isLive(other.position));
    const others = singleThread ? [] : atEntry.filter((other) => other !== thread);
    const allContinue = threads.all.every((other) => !other.stop || other === thread || others.includes(other));
    threads.stopOnEntry = false;
    if (thread?.stop) this.forward(thread, { kind: "continue" });
    for (const other of others) {
      client.send("continued", { threadId: other.id, allThreadsContinued: false });
      other.resume({ kind: "continue" });
    }
    // A run that has started, but has not reached its entry stop, skips that stop too.
    if (!singleThread) for (const other of threads.all) other.skipEntry();
    this.host.changed();
    return allContinue;
  }

  step(threadId: number, kind: "over" | "out"): void {
    const thread = this.stopped(threadId);
    this.forward(thread, { kind, run: thread.position.run });
  }

  /** `target` is a task's place in the next superstep. */
  stepInto(threadId: number, target?: number): void {
    const thread = this.stopped(threadId);
    const { run, call } = thread.position;
    const tasks = tasksAhead(thread.position);
    const hasLines = (task: Task): boolean => this.host.lineDebugging && !!(call ?? nodeOf(task))?.source;
    const isSubgraph = (task: Task): boolean => !!nodeOf(task)?.subgraph || task.runs.length > 0;
    const canEnter = (task: Task): boolean => isSubgraph(task) || (thread.isLive(thread.position) && hasLines(task));
    const task = target === undefined ? tasks.find(canEnter) : tasks[target];
    this.forward(thread, { kind: "into", run, task }, task && !isSubgraph(task) && hasLines(task) ? task : undefined);
  }

  back(threadId: number, kind: "over" | "continue"): void {
    const thread = this.stopped(threadId);
    const { position } = thread;
    const goal: Goal = kind === "over" ? { kind, run: position.run } : { kind };
    this.show(this.host.policy.backward(goal, this.positions(thread), position));
  }

  pause(threadId: number): void {
    const { threads, client } = this.host;
    const thread = threads.find(threadId);
    if (thread?.stop) return;
    if (!thread) {
      threads.pauseNext = threads.all.length === 0;
      if (threads.pauseNext) client.say("No graph is running. The next run will pause at its entry.");
      this.host.reportBoundaries();
      return threads.all.forEach(({ id }) => this.pause(id));
    }
    thread.pause();
    const unfinished = thread.position.next?.tasks.filter(({ milliseconds }) => milliseconds === undefined) ?? [];
    if (unfinished.length > 0)
      client.say(`The run will pause after this superstep. Still running: ${nodeList(unfinished)}.`);
  }

  goTo(step: Step): boolean {
    const { threads } = this.host;
    const thread = threads.of(step.run);
    if (thread ? !thread.stop : !threads.focus) return false;
    // An editor keeps a stop's description until the thread has gone on.
    if (thread) this.host.client.send("continued", { threadId: thread.id, allThreadsContinued: false });
    this.show(stopAt(positionOf(step), "goto"));
    return true;
  }

  private stopped(threadId: number): Thread {
    const thread = this.host.threads.get(threadId);
    if (!thread.stop) throw refusals.running();
    return thread;
  }

  private forward(thread: Thread, goal: Goal, line?: Task): void {
    const { policy, endPlayback } = this.host;
    const { position, live } = thread;
    if (!thread.isLive(position)) {
      const positions = this.positions(thread);
      const stop = policy.forward(goal, positions, position, live?.position);
      if (stop)
        return this.show(thread.isLive(stop.position) ? { ...stop, failure: live?.failure ?? stop.failure } : stop);
      if (!live) return this.passLastStop(thread, positions, endPlayback);
      // Only Continue goes on past the end of what is recorded, and not past an unanswered interrupt.
      if (goal.kind !== "continue" || live.asking) return this.show(stopAt(live.position, "step", live.failure));
    }
    thread.resume(goal, line);
    this.host.changed();
  }

  private passLastStop(thread: Thread, positions: Position[], endPlayback?: () => void): void {
    const { threads, policy } = this.host;
    if (endPlayback) {
      const rest = policy.forward({ kind: "pause" }, positions, thread.position);
      const last = positions.findLast(({ run, callStop }) => !callStop && policy.mayStop(run));
      return rest && last ? this.show(stopAt(last, "step")) : endPlayback();
    }
    threads.close(thread);
    const stop = threads.focus?.thread.stop;
    if (stop) this.show(stop);
  }

  /** A run that is over has a thread only while the user is looking at it. */
  private show(stop: Stop): void {
    const { threads, endPlayback } = this.host;
    const thread = threads.open(stop.position.run);
    for (const other of endPlayback ? [] : threads.all) if (other !== thread && !other.link) threads.close(other);
    thread.show(stop);
  }

  /** A saved recording plays as a whole, one run after another. */
  private positions(thread?: Thread): Position[] {
    const { recording, endPlayback } = this.host;
    const roots = thread && !endPlayback ? [thread.root] : recording.runs.filter((run) => !run.parent && !run.forkOf);
    return recordedStops(roots, thread?.position);
  }
}
