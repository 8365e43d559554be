import { type Run, type RunStatus, START, type Step, type Task } from "../../recording";
import type { StepAddress } from "../view";

/** A Send may make thousands of tasks, and counting them again for each would take the square of that. */
const numberedNames = new WeakMap<Task[], Map<Task, string>>();

export function addressOf(step: Step): StepAddress {
  return { run: step.run.id, step: step.number };
}

/** A task by its node. The one that writes the input belongs to no node of the user's. */
export function taskName(node: string): string {
  return node === START ? "input" : node;
}

/** Tasks of one node in one superstep, as from a Send, are numbered so that each can be matched with its update. */
export function numberedName(task: Task): string {
  const { tasks } = task.step;
  if (numberedNames.get(tasks)?.size !== tasks.length) numberedNames.set(tasks, numberAll(tasks));
  return numberedNames.get(tasks)!.get(task) ?? taskName(task.node);
}

function numberAll(tasks: Task[]): Map<Task, string> {
  const counts = new Map<string, number>();
  const numbers = tasks.map(({ node }) => counts.set(node, (counts.get(node) ?? 0) + 1).get(node));
  const suffix = ({ node }: Task, index: number) => (counts.get(node)! > 1 ? ` #${numbers[index]}` : "");
  return new Map(tasks.map((task, index) => [task, taskName(task.node) + suffix(task, index)]));
}

/** A subgraph goes by the task that runs it. */
export function runName(run: Run): string {
  return run.parent?.task ? numberedName(run.parent.task) : run.graph.name;
}

/** The run that the program started, which is `run` or has it as a subgraph. */
export function topRun(run: Run): Run {
  return run.parent?.task ? topRun(run.parent.run) : run;
}

export function runPath(run: Run): string {
  return run.parent ? `${runPath(run.parent.run)} › ${runName(run)}` : runName(run);
}

export const RUN_STATUS: Record<RunStatus, { label: string; sentence: string }> = {
  running: { label: "in progress", sentence: "The run is in progress." },
  done: { label: "finished", sentence: "The run finished." },
  error: { label: "failed", sentence: "The run failed." },
  interrupted: { label: "interrupted", sentence: "The run was interrupted." },
  "recursion-limit": { label: "hit the recursion limit", sentence: "The run hit the recursion limit." },
  aborted: { label: "aborted", sentence: "The run was aborted." },
  cancelled: { label: "cancelled", sentence: "The run was cancelled." },
  lost: { label: "cut off", sentence: "The run was cut off." },
  rewound: { label: "rewound", sentence: "The run was rewound." },
};
