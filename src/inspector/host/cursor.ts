import type { StopInView } from "../../debugger/control";
import { hasStopAfter } from "../../debugger/stepping/positions";
import { hasRun, isQuietStep, type Recording, type Step } from "../../recording";

/** Which superstep is in view: the one the user chose, or else the debugger's, or else the latest. */
export class Cursor {
  /** The step at which the program waits, also while the debugger looks at an earlier one. */
  live?: Step;
  private chosen?: Step;
  private stop?: StopInView;

  constructor(private readonly recording: Recording) {}

  get step(): Step | undefined {
    const { last, next, callStop } = this.stop ?? {};
    // After Run Again, the step before the stop is in the run that was rewound, and edits go to the new one.
    const restored = next && next.run !== last?.run && !hasRun(next);
    return this.chosen ?? (restored || callStop ? next : (last ?? next)) ?? this.latest();
  }

  choose(step: Step): void {
    this.chosen = step;
  }

  /** The user's choice holds until the debugger moves somewhere else. */
  follow(stop: StopInView | undefined): void {
    const moved = stop?.last !== this.stop?.last || stop?.next !== this.stop?.next;
    const atChosen = this.chosen && isAt(stop, this.chosen) && stop.run === this.chosen.run;
    if (moved && !atChosen) this.chosen = undefined;
    if (!stop || stop.live) this.live = stop?.next ?? stop?.last;
    this.stop = stop && { ...stop };
  }

  /** Where the last run has got to. If a subgraph made it fail, that is in the subgraph. */
  private latest(): Step | undefined {
    let run = this.recording.runs.findLast(({ parent, steps }) => !parent?.task && steps.length > 0);
    let step: Step | undefined;
    while (run) {
      const last = run.steps.findLast(
        (candidate) => hasRun(candidate) && !isQuietStep(this.recording.values, candidate),
      );
      step = (run.error ? run.steps.findLast(hasRun) : last) ?? run.steps[0] ?? step;
      const failed = run.steps.at(-1)?.tasks.find(({ error }) => error);
      run = failed?.runs.findLast(({ error }) => error);
    }
    return step;
  }
}

/** Whether `stop` is where the debugger goes for `step`: after it, or before it if it has not run. */
export function isAt(stop: StopInView | undefined, step: Step): stop is StopInView {
  return (hasStopAfter(step) ? stop?.last : stop?.next) === step;
}
