// A graph as it is drawn from source. Types only, so the inspector page can import them.
import type { Severity } from "../model/finding";
import type { Language, ReducerKind, ValueType } from "../model/graph";
import type { Place } from "../model/span";

export interface PreviewNode {
  name: string;
  /** Its function, or the call that adds it where that is unknown. */
  place: Place;
  writes: string[];
  defer: boolean;
  interrupts: boolean;
  /** Some of its writes or destinations are unknown. */
  partlyUnderstood: boolean;
  subgraph?: GraphPreview;
}

export interface PreviewEdge {
  /** A node of this graph, `__start__` or `__end__`. Each source of a join has its own edge. */
  from: string;
  to: string;
  kind: "edge" | "join" | "route" | "goto" | "send";
  /** The router's label, where a path map turns it into another name. */
  label?: string;
  place: Place;
}

export interface PreviewChannel {
  name: string;
  place: Place;
  type: ValueType;
  reducer: ReducerKind;
  /** The reducer's source text, on one line and shortened. */
  reducerText?: string;
  writers: string[];
  input: boolean;
  output: boolean;
  private: boolean;
}

export interface PreviewFinding {
  rule: string;
  severity: Severity;
  message: string;
  place: Place;
}

export interface PreviewUnknown {
  reason: string;
  place: Place;
}

export interface GraphPreview {
  name: string;
  language: Language;
  place: Place;
  /** Without `__start__` and `__end__`. */
  nodes: PreviewNode[];
  edges: PreviewEdge[];
  channels: PreviewChannel[];
  findings: PreviewFinding[];
  unknown: PreviewUnknown[];
}
