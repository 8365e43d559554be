import {
  type Call,
  hasRun,
  previousStep,
  type Recording,
  type Run,
  type State,
  type Step,
  type Task,
} from "../../recording";
import type { Failure, Ref } from "../../runtime/protocol";
import type { Position } from "../control";

/** A run and its forks count as one; this is the first of them. */
export function originalRun(run: Run): Run {
  return run.forkOf ? originalRun(run.forkOf.run) : run;
}

/** `run`, and the runs that it is nested in, from the inside out. */
export function runAndParents(run: Run): Run[] {
  return run.parent ? [run, ...runAndParents(run.parent.run)] : [run];
}

/** The top-level run that stands for the thread of `run`. */
export function rootOf(run: Run): Run {
  return originalRun(runAndParents(run).at(-1)!);
}

export function samePosition(a: Position, b: Position): boolean {
  const isSameCall = a.callStop?.call === b.callStop?.call && a.callStop?.reason === b.callStop?.reason;
  return a.run === b.run && a.last === b.last && a.next === b.next && a.halt === b.halt && isSameCall;
}

export function before(step: Step): Position {
  return { run: step.run, last: previousStep(step), next: step };
}

export function atCall(task: Task, call: Call, reason: "before" | "error"): Position {
  return { ...before(task.step), callStop: { call, reason } };
}

/** False for a superstep that has not run, or was only cancelled: the nearest stop is then the one before it. */
export function hasStopAfter({ status, tasks }: Step): boolean {
  return status !== "planned" || tasks.some(({ error, interrupts }) => error ?? interrupts?.length);
}

/** The stop that shows the writes of `step`, or else the one before it. */
export function positionOf(step: Step): Position {
  if (!hasStopAfter(step)) return before(step);
  const next = step.run.steps[step.index + 1];
  if (next) return before(next);
  if (step.status === "merged") return { run: step.run, last: step };
  const failed = step.status === "failed" || step.tasks.some((task) => task.error);
  return latestPosition(step.run, failed ? "exception" : "interrupt");
}

/** The furthest position that `run` has reached. */
export function latestPosition(run: Run, halt?: Position["halt"]): Position {
  const step = run.steps.at(-1);
  if (!step) return { run, halt };
  if (step.status === "merged" || step.channels.some(({ error }) => error)) return { run, last: step, halt };
  return halt && hasRun(step) ? { run, last: step, next: step, halt } : { ...before(step), halt };
}

/** The tasks that Step Into can choose from. */
export function tasksAhead({ next, halt, call, callStop }: Position): Task[] {
  return call ? [call.task] : (halt ?? callStop) ? [] : (next?.tasks ?? []);
}

/** A level of the call stack. `task` is the one that started the level above, or is about to be called. */
export interface Frame {
  position: Position;
  task?: Task;
}

export function callStack(position: Position, task = position.call?.task ?? position.callStop?.call.task): Frame[] {
  const { parent } = position.run;
  if (!parent) return [{ position, task }];
  return [
    { position, task },
    ...callStack(parent.task ? before(parent.task.step) : latestPosition(parent.run), parent.task),
  ];
}

export function stateAt(recording: Recording, { run, last, next }: Position): State {
  return next ? recording.stateBefore(next) : last ? recording.stateAfter(last) : recording.latestState(run);
}

/** Every channel, those with no value too. */
export function channelNames(recording: Recording, position: Position): string[] {
  return [...new Set([...position.run.graph.channels.map(({ name }) => name), ...stateAt(recording, position).keys()])];
}

/** What an expression can name: the channels, and a Send's or call's `argument` unless a channel is called that. */
export function scopeAt(
  recording: Recording,
  position: Position,
  argument = position.callStop?.call.input ??
    position.next?.tasks.find((task) => task.argument !== undefined)?.argument,
): State {
  const state = stateAt(recording, position);
  return argument === undefined ? state : new Map([["argument", argument], ...state]);
}

/** What `Command.resume` gave, for a task of the first superstep of a resumed run. */
export function resumeValueOf({ step }: Task): Ref | undefined {
  return step.index === 0 ? step.run.resume?.value : undefined;
}

export function failureAt({ run, last, halt }: Position): Failure | undefined {
  if (halt !== "exception") return undefined;
  return last?.channels.find(({ error }) => error)?.error ?? last?.tasks.find(({ error }) => error)?.error ?? run.error;
}
