// The interrupts that wait for the user's answers.
import type { StopInView } from "../../debugger/control";
import type { Values } from "../../recording";
import type { RunView } from "../view";
import { clip, unfoldedLineOf } from "./lines";
import { addressOf, numberedName, runName } from "./names";

/** About a paragraph: enough to recognise an answer that was just typed. */
const ANSWER_WIDTH = 600;

export function waitingAt(values: Values, stop: StopInView | undefined): RunView["waiting"] {
  if (!stop?.answerable || stop.stopId === undefined || !stop.questions) return undefined;
  const questions = stop.questions.map(({ task, answer }) => {
    const { run } = task.step;
    return {
      key: JSON.stringify([run.id, task.id, task.answers?.length ?? 0]),
      at: addressOf(task.step),
      task: task.id,
      node: (run.parent?.task ? `${runName(run)} › ` : "") + numberedName(task),
      asks: (task.interrupts ?? []).map((value) => unfoldedLineOf(values, value)),
      answer: answer === undefined ? undefined : clip(JSON.stringify(answer), ANSWER_WIDTH),
    };
  });
  return { stopId: stop.stopId, questions };
}
