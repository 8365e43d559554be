import type { Span } from "./graph";

export type Severity = "error" | "warning" | "info" | "hint";

/** Replaces `span` with `text`. The edits of one fix never overlap, and may lie in several files. */
export interface TextEdit {
  span: Span;
  text: string;
}

export interface Fix {
  title: string;
  /** The code can have meant only this. An editor offers such a fix first. */
  preferred: boolean;
  /** Whether the fix loses no comment, and cannot change a run that completes today. `--fix` applies only these. */
  isSafe(): boolean;
  /** Computed on demand from the host's text. Empty where the source has a form that the fix does not support. */
  edits(): TextEdit[];
}

export interface Related {
  span: Span;
  message: string;
}

export interface Finding {
  /** The id of the rule. */
  rule: string;
  severity: Severity;
  /** Plain text, with names between backticks. */
  message: string;
  span: Span;
  related: Related[];
  /** The best first. */
  fixes: Fix[];
}
