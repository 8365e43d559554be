// Tasks and calls on a time axis. Supersteps are laid end to end, so a stop between two of them leaves no gap.
import type { Run, Step, Task, Values } from "../../recording";
import { START } from "../../recording";
import type { Interval, Waterfall, WaterfallRow } from "../view";
import { depthOf, nested, totalsOf, wentWrong } from "./calls";
import { clip, pageOf } from "./lines";
import { addressOf, numberedName } from "./names";

/** A row is one short line, so many more fit a request than lines of a value do. */
const ROWS_PER_PAGE = 200;
/** More than the widest panel shows of a name. */
const NAME_WIDTH = 100;

interface Timed {
  startedAt?: number;
  milliseconds?: number;
}

function startOf({ tasks }: Step): number {
  return tasks.reduce((first, { startedAt = Infinity, calls }) => {
    return Math.min(first, startedAt, calls[0]?.startedAt ?? Infinity);
  }, Infinity);
}

/** In milliseconds from `origin`. A recording of format 1 has no starts, so its tasks begin with their superstep. */
function spanOf({ startedAt, milliseconds = 0 }: Timed, origin: number): Interval {
  const start = startedAt === undefined ? 0 : startedAt - origin;
  return [start, start + milliseconds];
}

function scaled([start, end]: Interval, length: number): Interval {
  return length > 0 ? [start / length, end / length] : [0, 0];
}

/** Places a task or call within `step`. Undefined where there is only one thing to time. */
export function axisOf(step: Step): ((part: Timed) => Interval | undefined) | undefined {
  if (step.tasks.length < 2 && (step.tasks[0]?.calls.length ?? 0) < 2) return undefined;
  const origin = startOf(step);
  const parts: Timed[] = step.tasks.flatMap((task) => [task, ...task.calls]);
  const length = parts.reduce((most, part) => Math.max(most, spanOf(part, origin)[1]), 0);
  return (part) => (part.milliseconds === undefined ? undefined : scaled(spanOf(part, origin), length));
}

export function waterfallOf(values: Values, run: Run, offset: number): Waterfall {
  const rows: { span: Interval; describe: () => Omit<WaterfallRow, "interval"> }[] = [];

  /** Each of these gives the time at which what it added ends. */
  function addRun({ steps }: Run, start: number, depth: number): number {
    return steps.reduce((at, step) => {
      const origin = startOf(step) - at;
      return step.tasks.reduce((end, task) => Math.max(end, addTask(task, at, origin, depth)), at);
    }, start);
  }

  function addTask(task: Task, stepStart: number, origin: number, depth: number): number {
    const { milliseconds, calls, runs } = task;
    if (task.node === START || (milliseconds === undefined && calls.length + runs.length === 0)) return stepStart;
    const span: Interval =
      task.startedAt === undefined ? [stepStart, stepStart + (milliseconds ?? 0)] : spanOf(task, origin);
    const at = addressOf(task.step);
    const failed = task.status === "failed";
    rows.push({
      span,
      describe: () => ({ at, depth, kind: "task", name: numberedName(task), failed, replayed: false, milliseconds }),
    });
    let end = span[1];
    // The task that runs a function of the functional API has a row of its own.
    for (const call of nested(calls).filter(({ runsAs }) => !runsAs)) {
      const describe = () => ({
        at,
        depth: depth + 1 + depthOf(call),
        kind: call.kind,
        name: clip(call.name, NAME_WIDTH),
        failed: wentWrong(values, call),
        replayed: !!call.replay && call.replay.outcome !== "live",
        milliseconds: call.milliseconds,
      });
      rows.push({ span: spanOf(call, origin), describe });
      end = Math.max(end, spanOf(call, origin)[1]);
    }
    for (const inner of runs) {
      const started = inner.steps.map(startOf).find(Number.isFinite);
      end = Math.max(end, addRun(inner, started === undefined ? span[0] : started - origin, depth + 1));
    }
    return end;
  }

  const length = addRun(run, 0, 0);
  const page = pageOf(rows, offset, ROWS_PER_PAGE, (row) => ({
    ...row.describe(),
    interval: scaled(row.span, length),
  }));
  return { run: run.id, totals: totalsOf(run), rows: page };
}
