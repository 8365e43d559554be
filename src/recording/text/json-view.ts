import { printableJson } from "../../common/printable";
import type { ChannelMerge, Failure, Ref } from "../../runtime/protocol";
import { explain } from "../explanations";
import { hasRun, taskOf, type Run, type Step, type Task } from "../model";
import type { Recording } from "../recording";
import { toJson } from "../values/json";
import { jsonPieces, LazyList } from "./json-pieces";

/**
 * The text of `show --format json`, in pieces. Every value is spelt out wherever it occurs, so the whole can be far
 * larger than the recording. `only` is the number of the one superstep to list.
 */
export function* jsonView(recording: Recording, only?: number): Generator<string> {
  const json = (ref: Ref | undefined): unknown => (ref === undefined ? undefined : toJson(recording.values, ref));

  function runView(run: Run): object {
    const { id, graph, namespace, parent, forkOf, thread, status, error } = run;
    const steps = run.steps.filter((step) => hasRun(step) && (only === undefined || step.number === only));
    const head = { id, graph: graph.name, namespace, parent: parent?.run.id, forkOf: forkOf?.run.id, thread };
    const resume = run.resume && { value: json(run.resume.value) };
    return { ...head, resume, steps: new LazyList(steps, stepView), status, error: errorText(error) };
  }

  function stepView(step: Step): object {
    return {
      step: step.number,
      tasks: new LazyList(step.tasks, taskView),
      channels: new LazyList(step.channels, (channel) => channelView(step, channel)),
      provisional: step.status === "provisional" || undefined,
      edits: unlessEmpty(
        step.edits.map(({ channel, old, value }) => ({ channel, old: json(old), value: json(value) })),
      ),
      explanations: unlessEmpty(explain(recording, step)),
    };
  }

  function taskView(task: Task): object {
    return {
      id: task.id,
      node: task.node,
      status: task.status,
      ms: task.milliseconds,
      argument: json(task.argument),
      routes: unlessEmpty(task.routes?.map(json)),
      parentUpdate: task.parentUpdate && Object.fromEntries(task.parentUpdate.map(([key, ref]) => [key, json(ref)])),
      error: errorText(task.error),
      failedIn: task.failedIn,
      interrupts: unlessEmpty(task.interrupts?.map(json)),
      answers: unlessEmpty(task.answers?.map(json)),
    };
  }

  function channelView(step: Step, { name, old, updates, result, error }: ChannelMerge): object {
    return {
      name,
      old: json(old),
      updates: new LazyList(updates, ({ task, value, result, skipped }) => ({
        task,
        node: taskOf(step, task)?.node,
        value: json(value),
        result: json(result),
        skipped,
      })),
      ...(error ? { error: errorText(error) } : { result: json(result) }),
    };
  }

  const tail = { problems: unlessEmpty(recording.problems), cutOff: recording.cutOff || undefined };
  for (const piece of jsonPieces({ runs: new LazyList(recording.runs, runView), ...tail })) yield printableJson(piece);
  yield "\n";
}

function errorText(error: Failure | undefined): string | undefined {
  return error && `${error.name}: ${error.message}`;
}

function unlessEmpty<Item>(items: Item[] | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}
