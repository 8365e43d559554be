// The part of a recording that `show` is asked for.
import type { ChannelMerge } from "../runtime/protocol";
import { explain, type Explanation } from "./explanations";
import { hasRun, taskOf, type Run, type Step } from "./model";
import type { Recording } from "./recording";

/** Each field that is set narrows it further. */
export interface Selection {
  /** A superstep's number, in any run. */
  step?: number;
  run?: string;
  node?: string;
  channel?: string;
}

/** `otherUpdates` counts those that were left out because other nodes made them. */
export type SelectedMerge = ChannelMerge & { otherUpdates?: number };

/** A copy of `step` with only the selected tasks and channels. Undefined if it has none. */
export function selectStep(step: Step, selection: Selection): (Step & { channels: SelectedMerge[] }) | undefined {
  const { step: number = step.number, run = step.run.id, node, channel } = selection;
  if (number !== step.number || run !== step.run.id) return undefined;
  if (node === undefined && channel === undefined) return step;
  const isSelected = ({ name }: { name: string }): boolean => channel === undefined || name === channel;
  const channels = step.channels.filter(isSelected).flatMap((merge) => {
    const updates = merge.updates.filter(({ task }) => node === undefined || taskOf(step, task)?.node === node);
    return updates.length > 0
      ? [{ ...merge, updates, otherUpdates: merge.updates.length - updates.length || undefined }]
      : [];
  });
  const writers = new Set(channels.flatMap(({ updates }) => updates.map(({ task }) => task)));
  const tasks = step.tasks.filter((task) => (channel === undefined ? task.node === node : writers.has(task.id)));
  const edits = step.edits.filter((edit) => node === undefined && edit.channel === channel);
  return tasks.length + channels.length + edits.length > 0 ? { ...step, tasks, channels, edits } : undefined;
}

export function selectSteps(run: Run, selection: Selection): Step[] {
  return run.steps.filter((step) => hasRun(step) && selectStep(step, selection));
}

/** A node or a channel leaves out the runs that have nothing of it. */
export function selectRuns({ runs }: Recording, selection: Selection): Run[] {
  const isNarrowed = selection.node !== undefined || selection.channel !== undefined;
  return runs.filter(
    (run) => (selection.run ?? run.id) === run.id && (!isNarrowed || selectSteps(run, selection).length > 0),
  );
}

export function selectExplanations(recording: Recording, step: Step, { node, channel }: Selection): Explanation[] {
  return explain(recording, step).filter(
    ({ task, channel: about }) =>
      (channel === undefined || about === channel) &&
      (node === undefined || (taskOf(step, task)?.node ?? node) === node),
  );
}

/** Why the selection is empty, as the end of a sentence about the recording. Undefined if it is not. */
export function whatIsMissing({ runs }: Recording, selection: Selection): string | undefined {
  const { step, run, node, channel } = selection;
  if (run !== undefined && !runs.some(({ id }) => id === run)) {
    return `has no run ${run}.${runs.length > 0 ? ` Its runs go from r1 to r${runs.length}.` : ""}`;
  }
  const chosen = runs.filter(({ id }) => id === (run ?? id));
  const steps = chosen.flatMap((each) => each.steps.filter(hasRun));
  const where = run === undefined ? "" : ` in ${run}`;
  const names = {
    node: new Set([
      ...chosen.flatMap(({ graph }) => graph.nodes.map(({ name }) => name)),
      ...steps.flatMap(({ tasks }) => tasks.map((task) => task.node)),
    ]),
    channel: new Set(
      [...chosen.map(({ graph }) => graph), ...steps].flatMap(({ channels }) => channels.map(({ name }) => name)),
    ),
  };
  for (const [kind, name] of [
    ["node", node],
    ["channel", channel],
  ] as const) {
    if (name !== undefined && !names[kind].has(name))
      return `has no ${kind} ${name}${where}. It has: ${[...names[kind]].join(", ")}.`;
  }
  const numbers = steps.map(({ number }) => number).sort((a, b) => a - b);
  if (step === undefined || numbers.includes(step)) return undefined;
  const range = numbers.length > 0 ? ` Its supersteps go from ${numbers[0]} to ${numbers.at(-1)}.` : "";
  return `has no superstep ${step}${where}.${range}`;
}
