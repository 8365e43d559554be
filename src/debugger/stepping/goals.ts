import type { Run, Task } from "../../recording";
import type { Position } from "../control";
import { runAndParents, originalRun, rootOf } from "./positions";

/** Where a thread should stop next, besides breakpoints and failures. */
export type Goal =
  | { kind: "continue" }
  | { kind: "entry" | "pause" }
  | { kind: "over" | "out"; run: Run }
  /** Without `task`, any subgraph that the next superstep starts. */
  | { kind: "into"; run: Run; task?: Task };

export function reaches(goal: Goal, { run, next, call, callStop }: Position): boolean {
  if (callStop) return false;
  if (call) return goal.kind === "pause";
  if (!("run" in goal)) return goal.kind !== "continue";
  if (rootOf(run) !== rootOf(goal.run)) return true;
  const levelsUp = runAndParents(goal.run).map(originalRun).indexOf(originalRun(run));
  if (levelsUp > 0) return true;
  if (levelsUp === 0) return goal.kind !== "out" || (!run.parent && !next);
  // Any depth will do, since `stopIn` may rule out the levels between.
  return (
    goal.kind === "into" &&
    runAndParents(run).some(({ parent }) => parent?.run === goal.run && (!goal.task || parent.task === goal.task))
  );
}
