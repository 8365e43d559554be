// What a view in the same process, such as the inspector, can read from a debug session and ask of it.
import type { Call, Recording, Run, Step, Task } from "../recording";
import type { Json, Ref, SourcePosition } from "../runtime/protocol";

/** A place where a run can stop: between two supersteps, or in one that failed or was interrupted. */
export interface Position {
  run: Run;
  /** The superstep whose writes Changes shows. Absent at the entry of a run that resumes without input. */
  last?: Step;
  /** The superstep whose tasks Next shows. Absent after the last merge. The same as `last` if that one halted. */
  next?: Step;
  halt?: "exception" | "interrupt";
  /** A task of the functional API that is about to start, in the middle of `next`. */
  call?: { task: Task; source?: SourcePosition };
  /** A tool or model that is about to be called, or a tool that has failed, in the middle of `next`. */
  callStop?: { call: Call; reason: "before" | "error" };
}

/** A task that waits at an interrupt. `answer` is set once the user has given one. */
export interface Question {
  task: Task;
  answer?: Json;
}

/** What the graph that the debugger invoked can take next. */
export interface NextTurn {
  /** The input has a channel of messages, so a line of text will do. */
  takesText: boolean;
  /** The last run stopped at an interrupt or an error, from which it can go on. */
  canResume: boolean;
  /** An input to start from, as JSON. */
  template: string;
}

export interface StopInView extends Position {
  /** Names the stop where this run waits, for an edit or an answer. Absent if the run is over. */
  stopId?: number;
  /** The program is waiting at this very position, so values can be set. */
  live: boolean;
  /** The program is waiting here at an interrupt, which `answer` resumes. */
  answerable: boolean;
  /** Where `answerable`: each task of the superstep that has asked something. */
  questions?: Question[];
  /** The run is waiting here or further on, so `restartAfter` can take it back. */
  restartable: boolean;
}

/** What an edit began with. */
export interface Draft {
  stopId: number;
  channel: string;
  /** Absent for an empty channel. */
  value?: Ref;
  /** The value as JSON, or empty where the user starts from nothing. */
  text: string;
}

/**
 * `starting`: no graph has been invoked yet. `stopped`: some run is. `idle`: the graph that the debugger invoked has
 * returned, and another turn is on offer.
 */
export type SessionStatus = "starting" | "running" | "stopped" | "idle" | "ended";

/** A debug session, which stays readable after it has ended. A refused action rejects with a message for the user. */
export interface SessionControl {
  /** Replaced by a Restart, and once a saved recording has been read. */
  readonly recording: Recording;
  readonly status: SessionStatus;
  /** Absent while no run is stopped. */
  readonly stop: StopInView | undefined;
  /** Present while the status is `idle`. */
  readonly nextTurn: NextTurn | undefined;
  /** A program was launched and has run a graph, so Replay with Edits can start it again, also after its end. */
  readonly canReplay: boolean;
  /** What went wrong with the launch or the program. The probes' own problems are in the recording. */
  readonly problems: readonly string[];

  /** Calls `listener` when any of the above is replaced. For new events in the recording, use its own `onChange`. */
  onChange(listener: () => void): () => void;

  /**
   * Moves the debugger to the stop after `step`, or before it if it has not run. Nothing runs.
   * Returns false, and changes nothing, while its run is going on or no run is stopped.
   */
  goTo(step: Step): boolean;
  /** Changes what `text` changes in the JSON that the user began with. Refused once its stop or value is gone. */
  setValue(draft: Draft, text: string): Promise<void>;
  /** Restores the live run to the stop that `goTo(step)` shows, so that the later supersteps run again. */
  restartAfter(step: Step): Promise<void>;
  /** Whether the program still waits at that stop. */
  isWaitingAt(stopId: number): boolean;
  /** Answers the interrupt of that stop, or that of one of its `questions`. Refused once the stop is over. */
  answer(stopId: number, value: Json, task?: Task): Promise<void>;
  /** Invokes the graph again with a message, or with an input in JSON. Throws a message for the user. */
  sendTurn(text: string): void;
  /** Invokes the graph again with no input, so that it goes on from its checkpoint. */
  resumeRun(): void;
}

export const RESTART_WARNING =
  "The nodes and tools after this point will run again. What they did outside the graph is not undone.";
