import type { RuleId, Severity } from "../model/finding";

/** Each rule's usual severity, which a finding may lower or raise, and what it reports. Its page is docs/rules/<id>.md. */
export const RULES: Record<RuleId, { severity: Severity; summary: string }> = {
  "missing-reducer": { severity: "error", summary: "Two tasks can write a key with no reducer in one superstep." },
  "goto-with-static-edge": { severity: "warning", summary: "A node routes with goto and also has an edge elsewhere." },
  "overwritten-list": { severity: "warning", summary: "Successive nodes replace a list that they mean to add to." },
  "duplicate-append": { severity: "warning", summary: "Old items go back into an appending reducer." },
  "message-reducer": { severity: "info", summary: "Chat messages are concatenated, not merged by id." },
  "invalid-reducer": { severity: "error", summary: "A reducer cannot work, is ignored, or doubles updates." },
  "ignored-default": { severity: "warning", summary: "LangGraph never applies a declared default." },
  "unknown-key": { severity: "warning", summary: "An update has a key that no schema declares." },
  "state-mutation": { severity: "warning", summary: "A node or router changes the state that it was given." },
  "invalid-return": { severity: "error", summary: "A node returns something that is no update." },
  "unknown-node": { severity: "error", summary: "An edge, goto, Send or route names no node." },
  "missing-ends": { severity: "error", summary: "A node reached only by goto is not in ends." },
  "unreachable-node": { severity: "warning", summary: "A node can never run, or the graph has no entry." },
  "endless-cycle": { severity: "error", summary: "A cycle has no way out." },
  "uneven-join": { severity: "warning", summary: "A join runs more than once because its branches differ in length." },
  "stalled-join": { severity: "warning", summary: "A join waits for sources that never all run." },
  "name-clash": { severity: "error", summary: "A node's name is reserved, repeated or a state key." },
  "missing-checkpointer": { severity: "warning", summary: "A graph interrupts but has no checkpointer." },
  "needless-command": { severity: "hint", summary: "A node's Command only updates." },
};

export const RULE_IDS = Object.keys(RULES) as RuleId[];
