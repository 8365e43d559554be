// The messages between the page and its host. The page asks; the host answers, and sends a view when one changes.
import type {
  Activity,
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
  /** Left and Right in a tree: fold the chosen step or go to its parent; unfold it or go to its first child. */
  climb(direction: "out" | "in"): void;
  filter(filter: Filter | null): void;
  rows(from: number, to: number): TimelineRow[];
  tasks(at: StepAddress, which: "ran" | "next", offset: number): Page<TaskView>;
  updates(at: StepAddress, channel: string, offset: number): Page<UpdateView>;
  parts(parts: Parts, offset: number): Page<Line>;
  state(at: StepAddress, which: "all" | "unchanged"): ChannelState[];
  graph(at: StepAddress): { drawing: Drawing; activity: Activity };
  /** Without a channel, the whole state. */
  copy(at: StepAddress, channel: string | null): void;
  beginEdit(at: StepAddress, channel: string): Draft;
  edit(draft: Draft, text: string): void;
  answer(stopId: number, text: string): void;
  runAgain(at: StepAddress): void;
  save(): void;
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
