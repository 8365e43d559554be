import {
  channelPath,
  explain,
  type Explanation,
  type Join,
  nodeName,
  preview,
  previousStep,
  printable,
  START,
  taskOf,
} from "../../recording";
import type { Recording, Step, Task, Values } from "../../recording";
import type { ChannelMerge, Failure, Ref, Update } from "../../runtime/protocol";
import type { Position } from "../control";
import { channelNames, resumeValueOf, stateAt } from "../stepping/positions";
import { argumentRows, callRows } from "./calls";
import { fixedRows, type Row, type Rows, rowsOf, valueRow } from "./rows";
import { sourceOfReducer, sourceOfTask } from "./sources";
import { causesText, failureText, writerOf } from "./wording";

/** Half a row, for each side of the arrow in `old → new`. */
const HALF_ROW_WIDTH = 60;

/** Changes, State and Next, then Calls and Explanations where the superstep has any. An editor opens the first. */
export function scopesAt(recording: Recording, position: Position): { name: string; rows: Rows }[] {
  const { last, callStop } = position;
  const calls = callRows(recording.values, position);
  const explanations = last ? explain(recording, last) : [];
  return [
    ...(callStop ? [{ name: "Arguments", rows: argumentRows(recording.values, callStop.call) }] : []),
    { name: "Changes", rows: changes(recording.values, last) },
    { name: "State", rows: stateRows(recording, position) },
    { name: "Next", rows: next(recording.values, position) },
    ...(calls.count > 0 ? [{ name: "Calls", rows: calls }] : []),
    ...(explanations.length > 0 ? [{ name: "Explanations", rows: rowsOf(explanations, explanationRow) }] : []),
  ];
}

function changes(values: Values, step: Step | undefined): Rows {
  const toParent = (step?.tasks ?? []).flatMap(({ node, parentUpdate = [] }) =>
    parentUpdate.map(([name, value]) => valueRow(values, `${name} (from ${node} to the parent graph)`, value)),
  );
  const merges = rowsOf(step?.channels ?? [], (merge) => channelRow(values, step!, merge));
  return { ...merges, closing: toParent, channels: true };
}

function channelRow(values: Values, step: Step, { name, old, updates, result, error }: ChannelMerge): Row {
  const outcome = error ? failureText(error) : preview(values, result, HALF_ROW_WIDTH);
  const note = step.status === "provisional" ? " (merged again when the run resumes)" : "";
  return {
    name,
    text: `${preview(values, old, HALF_ROW_WIDTH)} → ${outcome}${note}`,
    source: sourceOfReducer(step, name),
    children: {
      opening: [valueRow(values, "old", old)],
      ...rowsOf(updates, (update) => updateRow(values, step, update)),
      closing: [error ? failureRow(error) : valueRow(values, "result", result)],
    },
  };
}

function updateRow(values: Values, step: Step, { task, value, result }: Update): Row {
  const writer = writerOf(step, task);
  const name = writer === START ? "input" : writer;
  const source = sourceOfTask(taskOf(step, task));
  if (result === undefined) return { ...valueRow(values, name, value), source };
  return {
    name,
    text: `${preview(values, value, HALF_ROW_WIDTH)} → ${preview(values, result, HALF_ROW_WIDTH)}`,
    source,
    children: fixedRows([valueRow(values, "value", value), valueRow(values, "result", result)]),
  };
}

function failureRow(failure: Failure): Row {
  return { name: "error", text: printable(`${failure.name}: ${failure.message}`), source: failure.source };
}

/** The state is looked up for each page, so that an edit shows. */
export function stateRows(recording: Recording, position: Position): Rows {
  const names = channelNames(recording, position);
  const page = (start: number, count: number): Row[] => {
    const state = stateAt(recording, position);
    const row = (name: string): Row => valueRow(recording.values, name, state.get(name), channelPath(name), [name]);
    return names.slice(start, start + count).map(row);
  };
  return { count: names.length, page, channels: true, place: { keys: [] } };
}

function next(values: Values, { run, next: step, halt }: Position): Rows {
  const joins = step?.joins ?? (halt ? [] : run.joins);
  return { ...rowsOf(step?.tasks ?? [], (task) => taskRow(values, task, !!halt)), closing: joins.map(joinRow) };
}

/** A recorded task holds its outcome, which a stop before the task must not give away. */
function taskRow(values: Values, task: Task, halted: boolean): Row {
  const { node, argument, error, interrupts = [], answers = [] } = task;
  const rowsNamed = (name: string, refs: (Ref | undefined)[]): Row[] =>
    refs.flatMap((value) => (value === undefined ? [] : [valueRow(values, name, value)]));
  const outcomeRows = [
    ...rowsNamed("answer", answers),
    ...rowsNamed("interrupt", interrupts.slice(-1)),
    ...(error ? [failureRow(error)] : []),
  ];
  const rows = [
    ...rowsNamed("argument", [argument]),
    ...rowsNamed("resume value", [resumeValueOf(task)]),
    ...rowsNamed("router returned", routerResultsFor(task)),
    ...(halted ? outcomeRows : []),
  ];
  const cause = causesText(task) + (argument === undefined ? "" : ` with ${preview(values, argument)}`);
  const text = cause + (halted ? outcomeText(values, task) : "");
  return { name: node, text, source: sourceOfTask(task), children: rows[0] && fixedRows(rows) };
}

function outcomeText(values: Values, { status, error, failedIn, interrupts }: Task): string {
  if (error) return `; ${failedIn === "router" ? "its router failed with" : "threw"} ${failureText(error)}`;
  if (status === "cancelled") return "; was cancelled";
  return status === "interrupted" && interrupts?.length ? `; asks ${preview(values, interrupts.at(-1))}` : "";
}

/** What the routers that chose `task` returned, before their path maps were applied. */
function routerResultsFor({ step, causes }: Task): Ref[] {
  const routed = causes.flatMap(({ kind, from }) => (kind === "route" ? from : []));
  const sources = routed.length > 0 ? (previousStep(step)?.tasks ?? []) : [];
  return sources.flatMap(({ node, routes = [] }) => (routed.includes(node) ? routes : []));
}

function joinRow({ node, seen, waiting }: Join): Row {
  const has = seen.length > 0 ? ` (has ${seen.map(nodeName).join(" + ")})` : "";
  return { name: `${node} (waiting)`, text: `join waits for ${waiting.map(nodeName).join(" + ")}${has}` };
}

function explanationRow({ level, channel, message, source }: Explanation): Row {
  return { name: channel ?? level, text: printable(message), source };
}
