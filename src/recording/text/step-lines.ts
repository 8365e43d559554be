import type { createColors } from "picocolors";
import type { ChannelMerge, Failure, SourcePosition } from "../../runtime/protocol";
import { diff } from "../diff";
import type { Explanation } from "../explanations";
import { START, taskOf, type Step } from "../model";
import { preview } from "../values/preview";
import { printable } from "../../common/printable";
import type { Values } from "../values/store";

export interface Layout {
  colors: ReturnType<typeof createColors>;
  /** The room for a line. */
  width: number;
  /** Whether to print every update of a wide fan-out. */
  complete: boolean;
  place(source: SourcePosition): string;
}

const FIRST_UPDATES = 8;
const LAST_UPDATES = 2;
const LONGEST_LABEL = 24;
const SHORT_LIST = 80;

function nodeLabel(node: string | undefined): string {
  return node === undefined ? "(unknown)" : node === START ? "input" : printable(node);
}

/** "a, b, worker ×20". */
export function taskList({ tasks }: Step): string {
  const counts = new Map<string, number>();
  for (const { node } of tasks) counts.set(node, (counts.get(node) ?? 0) + 1);
  return [...counts].map(([node, count]) => nodeLabel(node) + (count > 1 ? ` ×${count}` : "")).join(", ");
}

export function taskLines(values: Values, { tasks }: Step, layout: Layout): string[] {
  const { red, yellow } = layout.colors;
  const lines = tasks.flatMap(({ node, error, interrupts = [] }) => [
    ...(error ? [`${red(`${nodeLabel(node)} failed:`)} ${failureText(error, layout)}`] : []),
    ...interrupts.map(
      (payload) => `${yellow(`${nodeLabel(node)} interrupted:`)} ${preview(values, payload, layout.width)}`,
    ),
  ]);
  return [...new Set(lines)];
}

export function channelLines(values: Values, step: Step, channel: ChannelMerge, layout: Layout): string[] {
  const { bold, cyan, dim, green, red } = layout.colors;
  const shape = step.run.graph.channels.find(({ name }) => name === channel.name);
  const reducer = shape?.merge === "none" ? "no reducer" : printable(shape?.reducer?.name ?? "");
  const hidden = layout.complete ? 0 : channel.updates.length - FIRST_UPDATES - LAST_UPDATES;
  const updates = hidden > 1 ? channel.updates.toSpliced(FIRST_UPDATES, hidden) : channel.updates;
  const writers = updates.map(({ task }) => nodeLabel(taskOf(step, task)?.node));
  const labelWidth = Math.min(
    LONGEST_LABEL,
    writers.reduce((most, { length }) => Math.max(most, length), "result".length),
  );
  const room = layout.width - labelWidth - 4;
  const row = (paint: (text: string) => string, label: string, text: string): string =>
    `  ${paint(label.padEnd(labelWidth))}  ${text}`;

  const updateRows = updates.map(({ value, result }, index) => {
    // With one update, the result below says the same.
    if (result === undefined || updates.length === 1) return row(cyan, writers[index]!, preview(values, value, room));
    const given = preview(values, value, Math.floor(room / 2));
    return row(cyan, writers[index]!, `${given} ${dim("→")} ${preview(values, result, room - given.length - 3)}`);
  });
  if (hidden > 1) updateRows.splice(FIRST_UPDATES, 0, dim(`  … ${hidden} more updates`));
  const summary = channel.error ? "" : changeSummary(values, channel);
  return [
    bold(printable(channel.name)) + (reducer && dim(` (${reducer})`)),
    row(dim, "old", preview(values, channel.old, room)),
    ...updateRows,
    channel.error
      ? row(red, "error", failureText(channel.error, layout))
      : row(green, "result", preview(values, channel.result, room - summary.length) + (summary && dim(summary))),
  ];
}

export function explanationLines({ level, message, source }: Explanation, layout: Layout): string[] {
  const { blue, dim, yellow } = layout.colors;
  const line = `${(level === "warning" ? yellow : blue)(`${level}:`)} ${printable(message)}`;
  return source ? [line, dim(`  at ${layout.place(source)}`)] : [line];
}

export function failureText({ name, message, source }: Failure, layout: Layout): string {
  const [firstLine = ""] = message.trim().split("\n", 1);
  return printable(`${name}: ${firstLine.trim()}`) + (source ? layout.colors.dim(` at ${layout.place(source)}`) : "");
}

/** A preview shows only a part of a conversation or long list, so say what became of the rest. */
function changeSummary(values: Values, { old, result }: ChannelMerge): string {
  const difference = old !== undefined && values.node(old)?.kind === "list" ? diff(values, old, result) : undefined;
  const isLong = difference?.kind === "list" && preview(values, result, SHORT_LIST).includes("…");
  if (difference?.kind !== "messages" && !isLong) return "";
  const counts = new Map<string, number>();
  for (const { change, count } of difference.changes) {
    if (change !== "same") counts.set(change, (counts.get(change) ?? 0) + count);
  }
  return ` (${[...counts].map(([change, count]) => `${count} ${change}`).join(", ")})`;
}
