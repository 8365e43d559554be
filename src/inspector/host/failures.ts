// Errors, in words that say where they happened.
import { type Recording, routerName, type Step, type Task } from "../../recording";
import { CUT_OFF_NOTICE } from "../../recording/file/format";
import type { ChannelMerge, Failure } from "../../runtime/protocol";
import type { Note } from "../view";
import { clip } from "./lines";
import { numberedName, runPath } from "./names";

/** About a paragraph. An HTTP error's message may hold a whole response. */
const MESSAGE_WIDTH = 600;
/** Problems stay above the timeline, so more than a few would push it out of view. */
const MAX_PROBLEMS = 3;

/** LangGraph ends its messages with a link to its documentation, which here is only clutter. */
const DOCUMENTATION = /\s*(Troubleshooting URL|For troubleshooting, visit):[^]*/;

function textOf({ name, message }: Failure): string {
  return clip(`${name}: ${message.replace(DOCUMENTATION, "")}`, MESSAGE_WIDTH);
}

function blameFor(task: Task): string {
  const name = `\`${numberedName(task)}\``;
  return task.failedIn === "router" ? `${routerName(task.node, () => name)} failed with` : `${name} threw`;
}

export function failedFirst<Item extends { error?: Failure }>(items: Item[]): Item[] {
  return [...items.filter(({ error }) => error), ...items.filter(({ error }) => !error)];
}

export function failuresOf({ channels, tasks, run, index }: Step): (Note & { channel?: string })[] {
  const note = ({ source }: Failure, text: string): Note => ({ severity: "error", text, source });
  const mergeText = ({ name, updates }: ChannelMerge, error: Failure) =>
    updates.length > 1 && run.graph.channels.some((channel) => channel.name === name && channel.merge === "none")
      ? `${error.name}: \`${name}\` got ${updates.length} writes in one superstep, and has no reducer to merge them. Add a reducer, or let one task write it.`
      : textOf(error);
  const failures = [
    ...channels.flatMap((merge) =>
      merge.error ? [{ ...note(merge.error, mergeText(merge, merge.error)), channel: merge.name }] : [],
    ),
    ...tasks.flatMap((task) => (task.error ? [note(task.error, `${blameFor(task)} ${textOf(task.error)}`)] : [])),
  ];
  const endedHere = failures.length === 0 && index === run.steps.length - 1;
  return endedHere && run.error ? [note(run.error, textOf(run.error))] : failures;
}

/** The latest of what went wrong outside any superstep, `others` included. */
export function problemsOf({ runs, problems, cutOff }: Recording, others: readonly string[] = []): string[] {
  const unstarted = runs.flatMap((run) =>
    run.error && run.steps.length === 0
      ? [`${runPath(run)} failed before its first superstep. ${textOf(run.error)}`]
      : [],
  );
  return [...new Set([...unstarted, ...problems, ...others, ...(cutOff ? [CUT_OFF_NOTICE] : [])])].slice(-MAX_PROBLEMS);
}
