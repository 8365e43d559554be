import type { Step } from "../model";
import type { Recording } from "../recording";
import { lostAssignments } from "./assignments";
import { changesBetweenRuns } from "./between-runs";
import type { Explanation } from "./explanation";
import { mutations } from "./mutations";
import { gotoBesideEdge, recursionLimit, unknownTargets } from "./routing";
import { toolCallFaults } from "./tool-calls";
import { droppedKeys, duplicateAppends, replacedList, skippedReducer } from "./writes";

export type { Explanation };

/** What LangGraph did silently in `step`, as far as it has been recorded. A thousand Sends with one fault give one. */
export function explain(recording: Recording, step: Step): Explanation[] {
  const all = [
    ...changesBetweenRuns(recording, step),
    ...step.tasks.flatMap((task) => [...droppedKeys(task), ...unknownTargets(task), ...gotoBesideEdge(task)]),
    ...step.tasks.flatMap((task) => [...lostAssignments(recording, task)]),
    ...mutations(step),
    ...step.channels.flatMap((channel) => [
      ...skippedReducer(step, channel),
      ...duplicateAppends(recording, step, channel),
      ...replacedList(recording, step, channel),
    ]),
    ...toolCallFaults(recording, step),
    ...recursionLimit(step),
  ];
  const seen = new Set<string>();
  return all.filter(({ message }) => !seen.has(message) && seen.add(message));
}
