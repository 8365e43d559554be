import { codeFrameColumns } from "@babel/code-frame";
import picocolors from "picocolors";
import type { Finding } from "../../analysis/model/finding";
import type { Graph, Span } from "../../analysis/model/graph";
import type { Texts } from "../../analysis/workspace/texts";
import { terminalOptions } from "../../recording/text/printer";
import { lineName } from "../../common/notebooks";
import { printable } from "../../common/printable";
import { shown } from "../../disk/check-paths";
import { fixAdvice, printedFindings, type Result, summary } from "./result";

/** Wider than formatted code, so only minified or generated lines are cut. */
const MAX_LINE = 200;
/** For each graph. More would bury the findings. */
const MAX_UNKNOWNS = 3;
/** For each finding. One cause can have dozens of places, which would push the next finding off the screen. */
const MAX_RELATED = 8;

const colors = picocolors.createColors(terminalOptions(process.stdout).color);
const PAINT = { error: colors.red, warning: colors.yellow, info: colors.blue, hint: colors.dim };

export function toText(result: Result): string {
  const { texts } = result.workspace;
  const { graphs } = result.report;
  return [
    ...printedFindings(result).map((finding) => describeFinding(finding, texts)),
    ...graphs.filter((graph) => graph.unknown.length).map((graph) => describeUnknowns(graph, texts)),
    [...summary(result), ...fixAdvice(result)].join("\n"),
  ].join("\n\n");
}

function describeFinding({ rule, severity, message, span, related }: Finding, texts: Texts): string {
  return [
    `${colors.bold(position(span, texts))} ${PAINT[severity](`${severity} ${rule}`)}`,
    printable(message),
    frame(span, texts),
    ...related.slice(0, MAX_RELATED).map((other) => note(other.span, other.message, texts)),
    ...leftOut(related.length - MAX_RELATED),
  ].join("\n");
}

function describeUnknowns({ name, span, unknown }: Graph, texts: Texts): string {
  return [
    `${colors.bold(position(span, texts))} \`${printable(name)}\` is only partly understood`,
    ...unknown.slice(0, MAX_UNKNOWNS).map((part) => note(part.span, part.reason, texts)),
    ...leftOut(unknown.length - MAX_UNKNOWNS),
  ].join("\n");
}

function leftOut(count: number): string[] {
  return count > 0 ? [`  and ${count} more, which --format json lists`] : [];
}

function note(span: Span, text: string, texts: Texts): string {
  return `  ${colors.cyan(position(span, texts))} ${printable(text)}`;
}

function position(span: Span, texts: Texts): string {
  const place = texts.place(span);
  return `${lineName(printable(shown(span.file)), place)}:${place.column}`;
}

/** The span's first line between its neighbours. Long lines are cut to the part around the span. */
function frame(span: Span, texts: Texts): string {
  const { file, cell, line, column, endLine, endColumn } = texts.place(span);
  const own = texts.line(file, line, cell);
  const left = column > MAX_LINE * 0.75 ? column - MAX_LINE / 4 : 0;
  const visible = (text: string, upTo = Infinity): string =>
    text.slice(left, Math.min(upTo, left + MAX_LINE)).replace(/[^\t]+/g, printable);
  const markAt = (at: number): { line: number; column: number } => ({ line, column: visible(own, at - 1).length + 1 });

  const first = Math.max(line - 1, 1);
  const around = Array.from({ length: line + 2 - first }, (_, index) => visible(texts.line(file, first + index, cell)));
  const marks = { start: markAt(column), end: markAt(endLine === line ? endColumn : own.length + 1) };
  const source = "\n".repeat(first - 1) + around.join("\n");
  return codeFrameColumns(source, marks, { linesAbove: 1, linesBelow: 1, forceColor: colors.isColorSupported });
}
