import { type Run, START, type Task } from "../../recording";
import type { Position } from "../control";
import { atCall, before, callStack, latestPosition, originalRun, samePosition } from "./positions";

/**
 * Every stop of the top-level runs `roots`, in the order of a walk that steps into each subgraph.
 * Where a run was rewound, the walk takes the newest fork that contains the position `through`.
 */
export function recordedStops(roots: Run[], through?: Position): Position[] {
  const anchors = through ? callStack(through).map(({ position }) => position) : [];
  const positions: Position[] = [];

  function walk(origin: Run): void {
    const anchor = anchors.find(({ run }) => originalRun(run) === origin);
    const branches = origin.conversation
      .filter((run) => originalRun(run) === origin)
      .map((run) => stopsOf(run, anchor));
    const chosen = anchor && branches.findLast((stops) => stops.some((stop) => samePosition(stop, anchor)));
    for (const position of chosen ?? branches.at(-1) ?? []) {
      positions.push(position);
      for (const task of position.halt ? [] : (position.next?.tasks ?? [])) {
        for (const stop of callStopsOf(task)) positions.push(stop);
        for (const run of task.runs) if (!run.forkOf) walk(run);
      }
    }
  }

  roots.forEach(walk);
  return positions;
}

/** Only a breakpoint or an exception filter stops at these. */
function callStopsOf(task: Task): Position[] {
  return task.calls.flatMap((call) => [
    ...(call.kind === "model" || call.kind === "tool" ? [atCall(task, call, "before")] : []),
    ...(call.kind === "tool" && call.status === "failed" ? [atCall(task, call, "error")] : []),
  ]);
}

/** The stops of one run, after those that it shares with the run that it was forked from. */
function stopsOf(run: Run, anchor?: Position): Position[] {
  const { forkOf } = run;
  const inherited = forkOf ? stopsOf(forkOf.run).filter(({ next }) => next && next.number <= forkOf.step) : [];
  // Stops come after the input is merged, so there is none before the step that writes it.
  const own = run.steps.filter(({ tasks }) => tasks.some(({ node }) => node !== START)).map(before);
  const end = run.steps.at(-1)?.status === "merged" ? [latestPosition(run)] : [];
  const halt = haltOf(run) ?? (anchor?.run === run ? anchor.halt : undefined);
  return [...inherited.filter((stop) => !stop.halt), ...own, ...(halt ? [latestPosition(run, halt)] : end)];
}

function haltOf({ status, error, steps }: Run): Position["halt"] {
  const step = steps.at(-1);
  if (error ?? step?.status === "failed") return "exception";
  return status === "interrupted" ? "interrupt" : undefined;
}
