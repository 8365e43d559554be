// The messages between the page and its host. The page asks; the host answers, and sends a view when one changes.
import type { Ref } from "../runtime/protocol";
import type {
  Activity,
  CallDetails,
  CallRow,
  DifferenceView,
  StepPair,
  Waterfall,
  ChannelState,
  Draft,
  Drawing,
  Filter,
  Line,
  Page,
  Parts,
  SourcePosition,
  StepAddress,
  TaskView,
  TimelineRow,
  UpdateView,
  View,
} from "./view";

/** Requests that are the same whatever is in view. */
export interface EditorRequests {
  goToSource(position: SourcePosition): void;
  toggleBreakpoint(node: string): void;
}

export interface RunRequests {
  choose(at: StepAddress): void;
  /** Chooses the step that is this many rows further on, or the nearest that exists. */
  move(rows: number): void;
  /** Hides or shows the steps of the subgraphs that a step ran. */
  fold(at: StepAddress, folded: boolean): void;
  /** Hides or shows the steps of one subgraph run. */
  foldRun(run: string, folded: boolean): void;
  showMiddleware(shown: boolean): void;
  /** Left and Right in a tree: fold the chosen step or go to its parent; unfold it or go to its first child. */
  climb(direction: "out" | "in"): void;
  /** A search for a text also chooses the step where it first appeared. */
  filter(filter: Filter | null): void;
  rows(from: number, to: number): TimelineRow[];
  tasks(at: StepAddress, which: "ran" | "next", offset: number): Page<TaskView>;
  updates(at: StepAddress, channel: string, offset: number): Page<UpdateView>;
  parts(parts: Parts, offset: number): Page<Line>;
  messageText(message: Ref): string;
  calls(at: StepAddress, task: string, offset: number): Page<CallRow>;
  call(id: string): CallDetails;
  prompt(call: string, offset: number): Page<Line>;
  /** Of the top-level run around the step. */
  waterfall(at: StepAddress, offset: number): Waterfall;
  state(at: StepAddress, which: "all" | "unchanged"): ChannelState[];
  graph(at: StepAddress): { drawing: Drawing; activity: Activity };
  /** Without a channel, the whole state. */
  copy(at: StepAddress, channel: string | null): void;
  beginEdit(at: StepAddress, channel: string): Draft;
  edit(draft: Draft, text: string): void;
  answer(stopId: number, at: StepAddress, task: string, text: string): void;
  sendTurn(text: string): void;
  resumeRun(): void;
  runAgain(at: StepAddress): void;
  save(): void;
  saveAsTest(): void;
  replay(at: StepAddress): void;
  /** The text that a changed answer starts from. */
  answerText(call: string): string;
  replayWithAnswer(call: string, text: string): void;
  /** Asks the user what to compare the run around the step with. */
  compare(at: StepAddress): void;
  differences(offset: number): Page<DifferenceView>;
  stepPairs(offset: number): Page<StepPair>;
  /** Goes back to the recording, at the given step if there is one. */
  endComparison(at: StepAddress | null): void;
}

export type Requests = EditorRequests & RunRequests;
export type Method = keyof Requests;

export type Handlers<Served> = {
  [Name in keyof Served]: Served[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : never;
};

export type PageMessage = { type: "ready" } | { type: "request"; id: number; method: Method; args: unknown[] };

export type HostMessage =
  | { type: "view"; view: View }
  | { type: "reply"; id: number; result?: unknown }
  | { type: "refusal"; id: number; message: string };
