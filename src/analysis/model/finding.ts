import type { Span } from "./graph";

export type Severity = "error" | "warning" | "info" | "hint";

export type RuleId =
  | "missing-reducer"
  | "goto-with-static-edge"
  | "overwritten-list"
  | "duplicate-append"
  | "message-reducer"
  | "invalid-reducer"
  | "ignored-default"
  | "unknown-key"
  | "state-mutation"
  | "invalid-return"
  | "unknown-node"
  | "missing-ends"
  | "unreachable-node"
  | "endless-cycle"
  | "uneven-join"
  | "stalled-join"
  | "name-clash"
  | "missing-checkpointer"
  | "needless-command";

/** Replaces `span` with `text`. The edits of one fix never overlap, and may lie in several files. */
export interface TextEdit {
  span: Span;
  text: string;
}

export interface Fix {
  title: string;
  /** There is one plain intent, and the fix carries it out. `--fix` applies only these. */
  safe: boolean;
  /** Computed on demand from the host's text. Empty where the source has a form that cannot be mended. */
  edits(): TextEdit[];
}

export interface Related {
  span: Span;
  message: string;
}

export interface Finding {
  rule: RuleId;
  severity: Severity;
  /** Plain text, with names between backticks. */
  message: string;
  span: Span;
  related: Related[];
  /** The best first. */
  fixes: Fix[];
}
