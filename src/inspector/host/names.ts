import { type Run, type RunStatus, START, type Step, type Task } from "../../recording";
import type { StepAddress } from "../view";

export function addressOf(step: Step): StepAddress {
  return { run: step.run.id, step: step.number };
}

/** A task by its node. The one that writes the input belongs to no node of the user's. */
export function taskName(node: string): string {
  return node === START ? "input" : node;
}

/** Tasks of one node in one superstep, as from a Send, are numbered so that each can be matched with its update. */
export function numberedName(task: Task): string {
  const alike = task.step.tasks.filter(({ node }) => node === task.node);
  return taskName(task.node) + (alike.length > 1 ? ` #${alike.indexOf(task) + 1}` : "");
}

/** A subgraph goes by the node that runs it. */
export function runName(run: Run): string {
  return run.parent?.task?.node ?? run.graph.name;
}

export function runPath(run: Run): string {
  return run.parent ? `${runPath(run.parent.run)} › ${runName(run)}` : runName(run);
}

/** Each completes "The run …". */
export const RUN_STATUS: Record<RunStatus, string> = {
  running: "is in progress",
  done: "finished",
  error: "failed",
  interrupted: "was interrupted",
  "recursion-limit": "hit the recursion limit",
  aborted: "was aborted",
  cancelled: "was cancelled",
  lost: "was cut off",
  rewound: "was rewound",
};
