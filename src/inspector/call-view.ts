// Calls to models, tools and the rest, as the page shows them.
import type { CallKind, CallStatus, ReplayMark, Usage } from "../recording/model";
import type { SourcePosition } from "../runtime/protocol";
import type { Line, Page } from "./line-view";

export interface Totals {
  milliseconds?: number;
  usage?: Usage;
}

/** Where a bar starts and ends, from 0 to 1 of its axis. */
export type Interval = [start: number, end: number];

export interface CallRow {
  id: string;
  kind: CallKind;
  name: string;
  /** How many calls it was made within. */
  depth: number;
  /** A model whose tool call could not be parsed has `failed` too. */
  status: CallStatus;
  /** What it was given or what it answered, in a few words. */
  brief: string;
  totals: Totals;
  replay?: ReplayMark["outcome"];
  interval?: Interval;
  startsOpen: boolean;
}

/** A tool call that a model asked for, with what came of it. */
export interface ToolUse {
  name: string;
  args: Line;
  /** One for each attempt. */
  results: Outcome[];
}

export interface Outcome {
  value?: Line;
  failure?: string;
}

export interface CallDetails extends Outcome {
  source?: SourcePosition;
  /** A model's messages, and the earlier prompt that their marks refer to. */
  prompt?: { lines: Page<Line>; size: number; since?: string };
  /** What any other call was given. */
  input?: Line;
  toolUses: ToolUse[];
  /** Its tools, settings and interrupts. */
  others: Line[];
  facts: string[];
  /** Another answer can be put in the place of this one. */
  canChange: boolean;
}
