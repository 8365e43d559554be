// What the page shows. Every part is bounded in size: the page asks for more as the user scrolls or opens it.
import type { GraphPreview } from "../analysis/ide/preview-model";
import type { Draft } from "../debugger/control";
import type { MessageRole, Ref, SourcePosition } from "../runtime/protocol";

export type { Draft, SourcePosition };

export interface Page<Item> {
  items: Item[];
  total: number;
}

export interface StepAddress {
  run: string;
  step: number;
}

export type Mark = "added" | "removed" | "changed";

export interface Span {
  text: string;
  mark?: "added" | "removed";
}

export interface Message {
  kind: "message";
  role: MessageRole;
  id?: string;
  name?: string;
  content: Span[];
  calls: { name: string; args: string }[];
  /** The id of the tool call that it answers. */
  answers?: string;
}

export type Shown =
  | Message
  /** `string` is a whole value, in quotes; `passage` is a piece of a long one. */
  | { kind: "string" | "passage"; spans: Span[] }
  /** `summary` stands for a container, `fold` for parts that did not change, `absent` for no value at all. */
  | { kind: "number" | "keyword" | "summary" | "fold" | "absent"; text: string };

/**
 * What a line opens into: some parts of a value, its differences from `old`, or the keys that it `shares` with that.
 */
export type Parts = { value: Ref; from?: number; to?: number } | { value: Ref; old: Ref } | { value: Ref; shares: Ref };

/** One line of a value or a diff. */
export interface Line {
  label?: string;
  mark?: Mark;
  shown: Shown;
  /** The value that this one replaced. */
  was?: Shown;
  parts?: Parts;
  /** The first page of `parts`, where the line starts open. */
  opened?: Page<Line>;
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
  status: "planned" | "done" | "failed" | "cancelled" | "interrupted" | "cut off";
  /** What the task was given and gave, other than its updates: an argument, interrupts, answers, a router's result. */
  details: Line[];
  /** The first step of the subgraph that the task ran. */
  inner?: StepAddress;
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
  /** `answer` is the id of the stop whose interrupt waits for one. */
  can: { edit: boolean; runAgain: boolean; answer?: number };
}

export type StepMark = "error" | "interrupt" | "edit" | "warning" | "note";

export type TimelineRow =
  | { kind: "thread"; name: string }
  | { kind: "run"; depth: number; name: string; detail: string }
  | {
      kind: "step";
      depth: number;
      at: StepAddress;
      graph: string;
      /** The nodes that ran side by side, with the number of tasks of each. */
      nodes: { name: string; tasks: number }[];
      /** The channels written or, in a channel's history, its change. */
      detail: string;
      milliseconds?: number;
      marks: StepMark[];
      merged: boolean;
      /** The program waits here. */
      live: boolean;
      /** Whether the steps of its subgraphs are listed. Absent where it has none. */
      unfolded?: boolean;
    };

export interface Filter {
  by: "node" | "channel";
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
  nodes: [string, "ran" | "next" | "again" | "failed" | "cancelled" | "interrupted"][];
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
  timeline: { rows: number; chosen?: number; filter?: Filter; nodes: string[]; channels: string[] };
  step: StepView;
  breakpoints: string[];
  canSave: boolean;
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

export type View = RunView | PreviewView | NoticeView;
