import { START, type Step } from "../model";
import type { Recording } from "../recording";
import { equal } from "../values/equal";
import { code, nodeSource, reducerSource, type Explanation } from "./explanation";

/**
 * A value can differ merely from its trip through the checkpointer. So a change is claimed only where LangGraph's step
 * counter also shows a checkpoint that no recorded run made.
 */
export function* changesBetweenRuns(recording: Recording, step: Step): Generator<Explanation> {
  const { run } = step;
  if (step.index > 0 || run.forkOf || run.branchOf) return;
  const earlier = run.conversation.slice(0, run.conversation.indexOf(run));
  const previous = earlier.findLast(({ steps }) => steps.length > 0);
  const last = previous?.steps.findLast(({ status }) => status === "merged")?.number;
  if (!previous || previous.status === "running" || previous.status === "lost") return;
  const reached = last ?? previous.steps[0]!.number - 1;
  // An input takes a number for its own checkpoint, before the superstep that merges it.
  const expected = reached + (step.tasks.some(({ node }) => node === START) ? 2 : 1);
  if (step.number <= expected) return;
  // The call that made the change was not seen, so a channel with no reducer links to the node that starts the run.
  const entry =
    step.tasks.find(({ node }) => node !== START)?.node ?? run.graph.edges.find(({ from }) => from[0] === START)?.to;
  const left = recording.latestState(previous);
  for (const [channel, value] of run.initial) {
    if (equal(recording.values, left.get(channel), value)) continue;
    yield {
      kind: "changed-between-runs",
      level: "note",
      message: `${code(channel)} is not what ${previous.id} left on this thread: it was changed between the runs, as by updateState.`,
      channel,
      source: reducerSource(step, channel) ?? nodeSource(step, entry),
    };
  }
}
