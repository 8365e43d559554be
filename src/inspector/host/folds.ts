// What the timeline leaves out. The step in view is never hidden.
import { isQuietStep, type Run, type Step, type Values } from "../../recording";

/** Never changed in place, so that a timeline can tell whether it is out of date. */
export class Folds {
  constructor(
    private readonly values: Values,
    /** What the user has folded or unfolded. */
    private readonly chosen: ReadonlyMap<Step | Run, boolean> = new Map(),
    readonly showsMiddleware = false,
  ) {}

  /** Of many subgraph runs, those that need no attention start folded. */
  has(part: Step | Run): boolean {
    return this.chosen.get(part) ?? ("steps" in part && isOneOfSeveral(part) && SETTLED.has(part.status));
  }

  hides(step: Step): boolean {
    return !this.showsMiddleware && isQuietStep(this.values, step);
  }

  with(part: Step | Run, folded: boolean): Folds {
    return this.has(part) === folded
      ? this
      : new Folds(this.values, new Map(this.chosen).set(part, folded), this.showsMiddleware);
  }

  withMiddleware(shown: boolean): Folds {
    return new Folds(this.values, this.chosen, shown);
  }

  /** With everything around `step` unfolded. */
  around(step: Step): Folds {
    const outer = step.run.parent?.task?.step;
    return outer ? this.with(step.run, false).with(outer, false).around(outer) : this;
  }
}

const SETTLED = new Set<Run["status"]>(["done", "cancelled", "aborted"]);

/** Whether its superstep ran other subgraphs too, as with a Send. */
export function isOneOfSeveral(run: Run): boolean {
  const task = run.parent?.task;
  return !!task && (task.runs.length > 1 || task.step.tasks.some((other) => other !== task && other.runs.length > 0));
}
