import { printable } from "../../common/printable";
import type { Ref } from "../../runtime/protocol";
import { callFacts, callLine, durationText } from "../calls/summary";
import type { Call } from "../model";
import type { Values } from "../values/store";
import { nodeLabel, type Layout } from "./step-lines";
import { labelled, wholeLines } from "./whole";

// A tool that calls itself would otherwise be indented off the screen.
const DEEPEST_INDENT = 8;
// A call's summary is a heading where its details follow.
const HEADING_WIDTH = 114;

/** `calls` with each one right below the call that made it, though parallel calls start in between. */
export function nested(calls: Call[]): Call[] {
  const within = new Map<Call | undefined, Call[]>([undefined, ...calls].map((call) => [call, []]));
  for (const call of calls) (within.get(call.parent) ?? within.get(undefined)!).push(call);
  const ordered: Call[] = [];
  const waiting = within.get(undefined)!.reverse();
  for (let call; (call = waiting.pop());) {
    ordered.push(call);
    for (const inner of within.get(call)!.reverse()) waiting.push(inner);
  }
  return ordered;
}

/** One line for a call. A complete layout adds all that was sent and received. */
export function callLines(values: Values, call: Call, layout: Layout): string[] {
  const { cyan, dim, red } = layout.colors;
  let indent = "";
  for (let outer = call.parent; outer && indent.length < 2 * DEEPEST_INDENT; outer = outer.parent) indent += "  ";
  const caller = call.task ? `${nodeLabel(call.task.node)}:` : "outside a graph:";
  const facts = callFacts(call);
  const width = layout.complete ? HEADING_WIDTH : layout.width;
  const summary = callLine(values, call, width - indent.length - caller.length - facts.length - 4);
  const line = `${cyan(caller)} ${call.status === "failed" ? red(summary) : summary}${facts && dim(` (${facts})`)}`;
  const details = layout.complete ? detailLines(values, call, layout) : [];
  return [indent + line, ...details.map((detail) => `${indent}  ${detail}`)];
}

function detailLines(values: Values, call: Call, { colors: { dim, red } }: Layout): string[] {
  const part = (label: string, value: Ref | undefined): string[] =>
    value === undefined || value === null ? [] : labelled(dim(label), wholeLines(values, value));
  const { error, firstToken, replay } = call;
  const url = call.kind === "http" ? call.exchanges[0]?.request.url : undefined;
  return [
    `${dim("id")} ${call.id}`,
    ...part("url", url),
    ...part("settings", call.settings),
    ...part("input", call.input),
    ...part("output", call.output),
    ...(error ? labelled(red("error"), `${error.name}: ${error.message}`.split(/\r?\n/).map(printable), "  ") : []),
    ...(firstToken === undefined ? [] : [`${dim("first token after")} ${durationText(firstToken)}`]),
    ...(replay?.reason ? [`${dim("ran for real:")} ${printable(replay.reason)}`] : []),
  ];
}
