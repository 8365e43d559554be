import { atMost, nodeList, nodeName, preview, printable, taskOf } from "../../recording";
import type { Run, Step, Task, Values } from "../../recording";
import type { Cause, ChannelMerge, Failure } from "../../runtime/protocol";
import type { Position } from "../control";
import type { Frame } from "../stepping/positions";

/** The user must read an interrupt's question to answer it. About a page still fits a prompt. */
const PAYLOAD_WIDTH = 2000;
/** Enough of a Send's argument to tell tasks apart, and short enough for a row of the Call Stack. */
const ARGUMENT_WIDTH = 40;
const FRAME = /^ +(at .*:\d+\)?$|File ".*", line \d+)/;
const LIBRARY = /[\\/](node_modules|(site|dist)-packages|superstep_probe)[\\/]|[ (]node:/;

const CAUSES: Record<Cause["kind"], (from: string) => string> = {
  input: () => "the input",
  edge: (from) => `edge from ${from}`,
  route: (from) => `route from ${from}`,
  goto: (from) => `goto from ${from}`,
  send: (from) => `Send from ${from}`,
  join: (from) => `join of ${from}`,
  resume: () => "resumed",
  call: (from) => `called by ${from}`,
  error: (from) => `error in ${from}`,
  update: () => "called from outside the graph",
};

export function runName({ graph, id, thread }: Run): string {
  return printable(`${graph.name} (${id}${thread === undefined ? "" : `, thread ${thread}`})`);
}

export function stepName({ run, number }: Step): string {
  return `superstep ${number} of ${printable(run.graph.name)}`;
}

export function causesText({ causes }: Task): string {
  const texts = causes.map(({ kind, from }) => CAUSES[kind](from.map(nodeName).join(" + ") || "an earlier task"));
  return texts.join(", ") || "planned";
}

export function failureText({ name, message }: Failure): string {
  return printable(`${name}: ${message.split("\n", 1)[0]}`);
}

/** The frames of a JavaScript or Python stack that are not a library's. The message is shown apart from them. */
export function userFrames(stack = ""): string | undefined {
  const frames = stack.split("\n").filter((line) => FRAME.test(line) && !LIBRARY.test(line));
  return frames.join("\n") || undefined;
}

export function writerOf(step: Step, task: string | undefined): string {
  return taskOf(step, task)?.node ?? "(unknown writer)";
}

/** Who wrote what to a channel whose merge failed. */
export function writesText(values: Values, step: Step, { name, updates }: ChannelMerge): string {
  const writes = updates.map(
    ({ task, value }) => `\`${nodeName(writerOf(step, task))}\` wrote ${preview(values, value)}`,
  );
  return `\`${printable(name)}\` could not be merged in superstep ${step.number}: ${atMost(writes).join(", ")}.`;
}

/** What `task` asks, or else the first task at `position` that is interrupted. */
export function question(
  values: Values,
  { last }: Position,
  task = last?.tasks.find(({ interrupts }) => interrupts?.length),
): { node: string; payload: string } | undefined {
  return task && { node: nodeName(task.node), payload: preview(values, task.interrupts?.at(-1), PAYLOAD_WIDTH) };
}

/** Reads ` #4` for the fourth of a node's several tasks in one superstep, if it has started a subgraph. */
function numberOf(task: Task | undefined): string {
  const siblings = task?.runs.length ? task.step.tasks.filter(({ node }) => node === task.node) : [];
  return siblings.length > 1 ? ` #${siblings.indexOf(task!) + 1}` : "";
}

/** A Send's task has its number and argument in its name, to tell it from its siblings. */
export function taskName(values: Values, task: Task): string {
  const { node, argument } = task;
  return (
    nodeName(node) + numberOf(task) + (argument === undefined ? "" : `(${preview(values, argument, ARGUMENT_WIDTH)})`)
  );
}

/** What runs next in a frame, then the graph and the superstep. */
export function frameName(values: Values, { position: { run, last, next, halt, callStop }, task }: Frame): string {
  const step = next ?? last;
  const tasks = next?.tasks ?? (halt ? last?.tasks : undefined);
  const head = task ? taskName(values, task) : tasks ? nodeList(tasks) : halt ? "START" : "END";
  const place = step ? `, ${tasks ? "" : "after "}superstep ${step.number}` : "";
  const called = callStop ? `${printable(callStop.call.name)} in ` : "";
  return `${called}${head} · ${printable(run.graph.name)}${numberOf(run.parent?.task)}${place}`;
}
