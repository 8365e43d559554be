import {
  channelPath,
  explain,
  type Explanation,
  type Join,
  nodeName,
  preview,
  printable,
  START,
  taskOf,
} from "../../recording";
import type { Recording, Step, Task, Values } from "../../recording";
import type { ChannelMerge, Failure, Ref, Update } from "../../runtime/protocol";
import type { Position } from "../control";
import { channelNames, stateAt } from "../stepping/positions";
import { fixedRows, type Row, type Rows, rowsOf, valueRow } from "./rows";
import { sourceOfReducer, sourceOfTask } from "./sources";
import { causesText, failureText, writerOf } from "./wording";

/** Each side of an arrow. */
const HALF_WIDTH = 60;

/** Changes, State and Next, then Explanations where the superstep has any. */
export function scopesAt(recording: Recording, position: Position): { name: string; rows: Rows }[] {
  const { last } = position;
  const explanations = last ? explain(recording, last) : [];
  return [
    { name: "Changes", rows: changes(recording.values, last) },
    { name: "State", rows: stateRows(recording, position) },
    { name: "Next", rows: next(recording.values, position) },
    ...(explanations.length > 0 ? [{ name: "Explanations", rows: rowsOf(explanations, explanationRow) }] : []),
  ];
}

function changes(values: Values, step: Step | undefined): Rows {
  return { ...rowsOf(step?.channels ?? [], (merge) => channelRow(values, step!, merge)), channels: true };
}

function channelRow(values: Values, step: Step, { name, old, updates, result, error }: ChannelMerge): Row {
  const outcome = error ? failureText(error) : preview(values, result, HALF_WIDTH);
  const note = step.status === "provisional" ? " (merged again when the run resumes)" : "";
  return {
    name,
    text: `${preview(values, old, HALF_WIDTH)} → ${outcome}${note}`,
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
    text: `${preview(values, value, HALF_WIDTH)} → ${preview(values, result, HALF_WIDTH)}`,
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

/** Tasks hold their outcome once they have run, which a stop before them must not give away. */
function taskRow(values: Values, task: Task, halted: boolean): Row {
  const { node, argument } = task;
  const error = halted ? task.error : undefined;
  const asked: Ref | undefined = halted ? task.interrupts?.at(-1) : undefined;
  const rows = [
    ...(argument === undefined ? [] : [valueRow(values, "argument", argument)]),
    ...(asked === undefined ? [] : [valueRow(values, "interrupt", asked)]),
    ...(error ? [failureRow(error)] : []),
  ];
  const cause = causesText(task) + (argument === undefined ? "" : ` with ${preview(values, argument)}`);
  const outcome = error
    ? `; threw ${failureText(error)}`
    : asked === undefined
      ? ""
      : `; asks ${preview(values, asked)}`;
  return { name: node, text: cause + outcome, source: sourceOfTask(task), children: rows[0] && fixedRows(rows) };
}

function joinRow({ node, seen, waiting }: Join): Row {
  const has = seen.length > 0 ? ` (has ${seen.map(nodeName).join(" + ")})` : "";
  return { name: `${node} (waiting)`, text: `join waits for ${waiting.map(nodeName).join(" + ")}${has}` };
}

function explanationRow({ level, channel, message, source }: Explanation): Row {
  return { name: channel ?? level, text: printable(message), source };
}
