// The Calls scope, and the Arguments scope of a stop at a call.
import { counted } from "../../common/wording";
import { type Call, callsIn, failureOf, preview, printable, promptOf, retriesOf, type Values } from "../../recording";
import type { Ref } from "../../runtime/protocol";
import type { Position } from "../control";
import { fixedRows, type Row, type Rows, rowsOf, valueRow } from "./rows";
import { sourceOfTask } from "./sources";

/** A third of a row each for the input and the output, which leaves room for the tokens and the time. */
const PART_WIDTH = 45;

const REPLAY_MARKS = { replayed: " (replayed)", overridden: " (your answer)", live: " (live)" };

/** The calls of the superstep that has just run. At a call's stop, those of the running one, up to that call. */
export function callRows(values: Values, { last, next, callStop }: Position): Rows {
  const step = callStop ? next : last;
  const calls = step ? [...callsIn(step)] : [];
  if (!callStop) return rowsOf(calls, (call) => callRow(values, call));
  const { call: stopped, reason } = callStop;
  const numberOf = ({ id }: Call): number => Number(id.slice(1));
  // A recorded call holds its outcome, which a stop before the call must not give away.
  const isAhead = (call: Call): boolean => call === stopped && reason === "before";
  const started = calls.filter((call) => numberOf(call) <= numberOf(stopped));
  return rowsOf(started, (call) => (isAhead(call) ? pendingRow(values, call, "about to run") : callRow(values, call)));
}

/** A tool's arguments, or a model's messages and settings. */
export function argumentRows(values: Values, call: Call): Rows {
  const input = valueRow(values, "argument", call.input, "argument");
  return { ...(input.children ?? fixedRows([input])), closing: optionalRow(values, "settings", call.settings) };
}

function pendingRow(values: Values, call: Call, outcome: string): Row {
  const node = call.task ? [{ name: "node", text: printable(call.task.node), source: sourceOfTask(call.task) }] : [];
  const input = valueRow(values, call.kind === "model" ? "prompt" : "input", call.input);
  const messages = promptOf(values, call).length;
  return {
    name: call.name,
    text: `${messages > 0 ? counted(messages, "message") : preview(values, call.input, PART_WIDTH)} → ${outcome}`,
    type: call.kind,
    source: call.source,
    children: fixedRows([...node, input, ...optionalRow(values, "settings", call.settings)]),
  };
}

function callRow(values: Values, call: Call): Row {
  const { status, output, interrupts, replay } = call;
  const failure = failureOf(values, call);
  const result =
    status === "done" ? preview(values, output ?? null, PART_WIDTH) : status === "pending" ? "running" : status;
  const row = pendingRow(
    values,
    call,
    failure === undefined ? result : `failed: ${printable(failure.split("\n", 1)[0]!)}`,
  );
  const closing = [
    ...optionalRow(values, "output", output),
    ...optionalRow(values, "interrupt", interrupts?.at(-1)),
    ...(failure === undefined ? [] : [{ name: "error", text: printable(failure), source: call.error?.source }]),
    ...(replay?.reason ? [{ name: "why it ran", text: printable(replay.reason) }] : []),
  ];
  return {
    ...row,
    name: call.name + (replay ? REPLAY_MARKS[replay.outcome] : ""),
    text: [row.text, ...costOf(call)].join(" · "),
    children: { ...row.children!, closing },
  };
}

function costOf(call: Call): string[] {
  const { usage, milliseconds } = call;
  const retries = retriesOf(call);
  return [
    ...(usage ? [`${usage.input} + ${usage.output} tokens`] : []),
    ...(retries > 0 ? [`${retries} ${retries === 1 ? "retry" : "retries"}`] : []),
    ...(milliseconds === undefined ? [] : [`${Math.round(milliseconds)} ms`]),
  ];
}

function optionalRow(values: Values, name: string, value: Ref | undefined): Row[] {
  return value === undefined ? [] : [valueRow(values, name, value)];
}
