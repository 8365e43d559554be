import { START } from "../model/graph";
import type { Formula } from "./bdd";
import { groupBy } from "../model/weak-memo";
import { reachedFrom } from "./paths";
import type { Task } from "./plan";

/** A route is part of a message, so longer ones are shortened to fit about one line. */
const MAX_STEPS = 8;
const MAX_TASKS = 4;

/** The supersteps that lead to `tasks` in one run, such as `START → classify → refund + general`. */
export function describeRoute(tasks: Task[], holds: (formula: Formula) => boolean): string {
  const ancestors = reachedFrom(tasks, ({ causes }) =>
    causes.filter(({ when }) => holds(when)).map(({ from }) => from),
  );
  const inOrder = [...ancestors].sort((a, b) => a.step - b.step);
  const steps = [...groupBy(inOrder, ({ step }) => step).values()].map((step) => {
    const names = step.map(({ station }) => (station.name === START ? "START" : station.name));
    return shorten(names, MAX_TASKS).join(" + ");
  });
  return shorten(steps, MAX_STEPS).join(" → ");
}

function shorten(parts: string[], most: number): string[] {
  return parts.length <= most ? parts : [...parts.slice(0, most / 2), "…", ...parts.slice(1 - most / 2)];
}
