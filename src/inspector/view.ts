// What the page shows. Every part is bounded in size: the page asks for more as the user scrolls or opens it.
import type { GraphPreview } from "../analysis/ide/preview-model";
import type { Draft, NextTurn } from "../debugger/control";
import type { SourcePosition } from "../runtime/protocol";
import type { CallRow, Interval, Totals } from "./call-view";
import type { Line, Page, Span } from "./line-view";

export type * from "./call-view";
export type * from "./line-view";
export type { Draft, NextTurn, SourcePosition };

export interface StepAddress {
  run: string;
  step: number;
}

export interface Note {
  severity: "error" | "warning" | "info";
  text: string;
  source?: SourcePosition;
}

export interface ChannelHeading {
  name: string;
  /** Absent where one write replaces the value. */
  reducer?: { name: string; source?: SourcePosition };
  scopes: ("input" | "output" | "private")[];
}

export interface UpdateView {
  writer: string;
  source?: SourcePosition;
  value: Line;
  result?: Line;
  /** Why the reducer was not called. */
  skipped?: string;
}

export interface ChannelChange extends ChannelHeading {
  notes: Note[];
  old: Line;
  updates: Page<UpdateView>;
  /** Absent where the merge failed. */
  result?: Line;
  /** The writes left the value as it was. */
  same: boolean;
}

export interface ChannelState extends ChannelHeading {
  notes: Note[];
  value: Line;
}

export interface TaskView {
  node: string;
  source?: SourcePosition;
  why: string;
  milliseconds?: number;
  status: "planned" | "done" | "failed" | "cancelled" | "interrupted" | "answered" | "cut off";
  usage?: Totals["usage"];
  /** What the task was given and gave, other than its updates: an argument, interrupts, answers, a router's result. */
  details: Line[];
  /** The first step of the subgraph that the task ran. */
  inner?: StepAddress;
  id: string;
  calls: Page<CallRow>;
  /** Its share of the superstep's time, where work ran side by side. */
  interval?: Interval;
}

/** A task that waits for the user's answer to its interrupt. */
export interface Question {
  /** Differs between the tasks of a recording, and between the interrupts of one task. */
  key: string;
  at: StepAddress;
  task: string;
  node: string;
  asks: Line[];
  /** As JSON, once it is given. */
  answer?: string;
}

/** A place that holds the text which was searched for. */
export interface Match {
  where: string;
  excerpt: Span[];
}

/** A task or a call on a run's time axis. */
export interface WaterfallRow {
  at: StepAddress;
  depth: number;
  kind: "task" | CallRow["kind"];
  name: string;
  failed: boolean;
  replayed: boolean;
  milliseconds?: number;
  interval: Interval;
}

export interface Waterfall {
  run: string;
  totals: Totals;
  rows: Page<WaterfallRow>;
}

export interface StepView {
  at: StepAddress;
  graph: string;
  merged: boolean;
  /** A task left for the parent graph with an update. */
  updatesParent: boolean;
  tasks: Page<TaskView>;
  /** The notes that are not about one channel. */
  notes: Note[];
  changes: ChannelChange[];
  /** Channels that were not written, but have a note. */
  noted: ChannelState[];
  unchanged: number;
  next: Page<TaskView>;
  /** What joins still wait for, or how the run ended. */
  nextFacts: string[];
  /** Notes on the nodes that nothing led to. */
  unreached: Note[];
  matches: Match[];
  can: { edit: boolean; runAgain: boolean };
}

export type StepMark = "error" | "failedCall" | "interrupt" | "edit" | "warning" | "note" | "replayed" | "overridden";

export type TimelineRow =
  | { kind: "thread"; name: string; totals: Totals }
  | {
      kind: "run";
      depth: number;
      id: string;
      name: string;
      detail: string;
      totals: Totals;
      failed: boolean;
      /** Whether its steps are listed. Only one of several subgraph runs of a superstep can be folded. */
      unfolded?: boolean;
    }
  | {
      kind: "step";
      depth: number;
      at: StepAddress;
      graph: string;
      /** The nodes that ran side by side, with the number of tasks of each. */
      nodes: { name: string; tasks: number; failed?: boolean }[];
      /** The channels written or, in a channel's history, its change. */
      detail: string;
      /** The tools that its tasks called. */
      tools: { name: string; failed: boolean }[];
      totals: Totals;
      marks: StepMark[];
      merged: boolean;
      /** The program waits here. */
      live: boolean;
      /** Whether the steps of its subgraphs are listed. Absent where it has none. */
      unfolded?: boolean;
    };

export interface Filter {
  by: "node" | "channel" | "text";
  name: string;
}

export type EdgeKind = "edge" | "join" | "route" | "goto" | "send";

export interface DrawnEdge {
  from: string;
  to: string;
  kind: EdgeKind;
  label?: string;
}

export interface Drawing {
  /** Drawings with the same key share one layout. */
  key: string;
  /** Without START and END. */
  nodes: { name: string; source?: SourcePosition; defer?: boolean; subgraph?: Drawing }[];
  edges: DrawnEdge[];
  /** Nodes that have a router whose destinations are not declared. */
  openRouters: string[];
}

/** What happened in a drawing up to one step. Edges are given by their index. */
export interface Activity {
  nodes: [string, "ran" | "next" | "again" | "failed" | "cancelled" | "interrupted" | "answered"][];
  edges: [number, "earlier" | "taken" | "next"][];
  inner: [string, Activity][];
}

export interface RunView {
  kind: "run";
  /** Differs between recordings, whose values are numbered alike. */
  recording: number;
  /** Changes whenever an answer to the same request could differ. */
  revision: number;
  status: { state: "running" | "stopped" | "ended" | "saved"; text: string };
  problems: string[];
  timeline: {
    rows: number;
    chosen?: number;
    filter?: Filter;
    nodes: string[];
    channels: string[];
    /** Whether the middleware steps that did nothing are listed. Absent where there are none. */
    showsMiddleware?: boolean;
  };
  /** The interrupts of the stop in view. */
  waiting?: { stopId: number; questions: Question[] };
  /** Present while the program waits for another turn. */
  nextTurn?: NextTurn;
  step: StepView;
  breakpoints: string[];
  /** Only a debug session replays: a saved file never starts a program from here. */
  can: { save: boolean; saveAsTest: boolean; replay: boolean };
}

export interface DifferenceView {
  /** Reads `r1 superstep 3, write`. */
  place: string;
  /** The superstep of the first side, if it has one. */
  at?: StepAddress;
  title: string;
  sides: [Span[], Span[]];
}

/** The supersteps that have the same position in two runs. A side is absent once its run has ended. */
export interface StepPair {
  sides: [string | undefined, string | undefined];
  differs: boolean;
}

export interface ComparisonView {
  kind: "comparison";
  id: number;
  names: [string, string];
  /** A run is still in progress, and is compared as far as it has got. */
  isPartial: boolean;
  /** Earliest first. */
  differences: Page<DifferenceView>;
  steps: Page<StepPair>;
}

export interface PreviewView {
  kind: "preview";
  /** Stays the same through edits, and differs for each Show Graph. */
  id: string;
  graph: GraphPreview;
  drawing: Drawing;
  /** The source no longer holds this graph, so this is how it last was. */
  stale: boolean;
  breakpoints: string[];
}

export interface NoticeView {
  kind: "notice";
  severity: "error" | "info";
  title: string;
  advice: string[];
}

export type View = RunView | ComparisonView | PreviewView | NoticeView;
