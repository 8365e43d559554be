// Names for runs, supersteps and tasks that stay valid in the next launch, even after a node was added or removed.
import { preview, previousStep, type Recording, type Run, START, type Step, type Task, taskOf } from "../../recording";
import { maskVarying } from "../../recording/compare";
import { originalRun } from "../stepping/positions";

/** Enough to tell two inputs or questions apart. A preview leaves out the ids of messages, which always differ. */
export const COMPARED_WIDTH = 10_000;

export function topRuns({ runs }: Recording): Run[] {
  return runs.filter(({ parent, forkOf }) => !parent && !forkOf);
}

/** The graph and what it was invoked with, without ids and times. */
export function inputOf({ values }: Recording, { graph, resume, steps: [first] }: Run): string {
  const updates = (first?.channels ?? []).flatMap(({ updates }) => updates);
  const given = resume
    ? [resume.value]
    : updates.filter(({ task }) => taskOf(first!, task)?.node === START).map(({ value }) => value);
  return maskVarying(
    [graph.name, !!resume, ...given.map((value) => preview(values, value, COMPARED_WIDTH))].join("\n"),
  );
}

/** How many supersteps have run `node`, up to and including `step`. Without a node, how many there are. */
export function visitsUpTo(step: Step | undefined, node?: string): number {
  let visits = 0;
  for (let each = step; each; each = previousStep(each)) {
    if (node === undefined || each.tasks.some((task) => task.node === node)) visits++;
  }
  return visits;
}

/** Where `run` is within its top-level run. Empty for that one. */
export function addressOfRun(run: Run): string {
  const task = run.parent?.task;
  if (!task) return run.parent ? `${addressOfRun(run.parent.run)}/` : "";
  return `${addressOfTask(task)}/${task.runs.filter(({ forkOf }) => !forkOf).indexOf(originalRun(run))}`;
}

export function addressOfTask(task: Task): string {
  const { step, node } = task;
  const nth = step.tasks.filter((sibling) => sibling.node === node).indexOf(task);
  return addressOfRun(step.run) + JSON.stringify([node, visitsUpTo(step, node), nth]);
}
