import { nodeOf, type NodeShape, type Step, type Task, taskOf, taskSource } from "../../recording";
import type { Failure, SourcePosition } from "../../runtime/protocol";
import type { Frame } from "../stepping/positions";

/** A subgraph that is added as it is has no function, so its first node stands for it. */
export function sourceOfTask(task: Task | undefined): SourcePosition | undefined {
  return task && (taskSource(task) ?? firstSource(nodeOf(task)?.subgraph?.nodes ?? [], sourceOfNode));
}

export function sourceOfReducer(step: Step, channel: string): SourcePosition | undefined {
  return step.run.graph.channels.find(({ name }) => name === channel)?.reducer?.source;
}

/** Where a failure was thrown, else the node that runs next, or at the end the one that ran last. */
export function sourceOfFrame(
  { position: { last, next, halt, call, callStop }, task }: Frame,
  failure?: Failure,
): SourcePosition | undefined {
  if (callStop) return failure?.source ?? callStop.call.source ?? sourceOfTask(task);
  const halted = halt && (last ? sourceOfHalt(last, failure) : failure?.source);
  return halted ?? call?.source ?? firstSource(task ? [task] : ((next ?? last)?.tasks ?? []), sourceOfTask);
}

function sourceOfHalt(step: Step, failure?: Failure): SourcePosition | undefined {
  const channel = step.channels.find(({ error }) => error);
  // A clash is thrown by LangGraph, so the only frame of the user's in its stack is the call to `invoke`.
  if (channel && !sourceOfReducer(step, channel.name)) return sourceOfTask(taskOf(step, channel.updates.at(-1)?.task));
  const task = step.tasks.find(({ error }) => error) ?? step.tasks.find(({ interrupts }) => interrupts?.length);
  if (channel) return failure?.source ?? sourceOfReducer(step, channel.name);
  return task && (failure?.source ?? sourceOfTask(task));
}

function sourceOfNode(node: NodeShape | undefined): SourcePosition | undefined {
  return node?.source ?? firstSource(node?.subgraph?.nodes ?? [], sourceOfNode);
}

function firstSource<Item>(
  items: Item[],
  sourceOf: (item: Item) => SourcePosition | undefined,
): SourcePosition | undefined {
  const item = items.find(sourceOf);
  return item && sourceOf(item);
}
