// The answers about source code. Each call reads the disk anew, since the agent edits between calls.
import { toMermaid } from "../analysis/ide/mermaid";
import { previewOf } from "../analysis/ide/preview";
import type { GraphPreview, PreviewChannel } from "../analysis/ide/preview-model";
import type { Finding } from "../analysis/model/finding";
import type { Span } from "../analysis/model/graph";
import { type Checked, offeredFixes, reportJson } from "../analysis/workspace/report-json";
import { printable, printableJson } from "../common/printable";
import { counted } from "../common/wording";
import { checkPaths, shown, skippedWarnings } from "../disk/check-paths";
import { lineName } from "../common/notebooks";
import { confined, confinedDisk } from "./confinement";
import { redactText } from "./redaction";

/** For each finding and each graph. One cause can have dozens of places, and JSON lists them all. */
const MAX_PLACES = 3;
const SEVERITIES = ["error", "warning", "info", "hint"];

interface CheckArguments {
  paths?: string[];
  format?: "text" | "json";
  hints?: boolean;
  strict?: boolean;
  dependents?: boolean;
}

async function checkConfined(paths: string[] = [], dependents = false): Promise<Checked & { warnings: string[] }> {
  const checked = await checkPaths(paths.length > 0 ? paths.map(confined) : ["."], {
    storage: confinedDisk,
    dependents,
  });
  return { ...checked, warnings: [...checked.warnings, ...skippedWarnings(checked)] };
}

export async function check({ paths, format, hints, strict, dependents }: CheckArguments): Promise<string[]> {
  const checked = await checkConfined(paths, dependents);
  if (format === "json") return [json(reportJson(checked, shown))];
  const { workspace, report, warnings } = checked;
  const place = (span: Span): string => {
    const at = workspace.texts.place(span);
    return `${lineName(shown(span.file), at)}:${at.column}`;
  };
  const describe = (finding: Finding): string[] => [
    "",
    `${place(finding.span)} ${finding.severity} ${finding.rule}`,
    finding.message,
    ...firstOf(finding.related.map(({ span, message }) => `  ${place(span)} ${message}`)),
    ...offeredFixes(finding, workspace).map(({ title, safe }) => `  ${safe ? "Safe fix" : "Fix"}: ${title}`),
  ];

  const findings = report.findings
    .filter(({ severity }) => hints || severity !== "hint")
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const count = (severity: string): number => report.findings.filter((each) => each.severity === severity).length;
  const fails = count("error") > 0 || (strict && count("warning") + report.skipped.length > 0);
  const tally = SEVERITIES.filter(count).map((each) => counted(count(each), each === "info" ? "note" : each));
  const scope = `${counted(report.graphs.length, "graph")} in ${counted(workspace.fileCount, "file")}`;
  return lines([
    `The check ${fails ? "fails" : "passes"}. Checked ${scope}: ${tally.join(", ") || "no findings"}.`,
    ...(findings.length < report.findings.length ? ["Hints are listed only with hints: true."] : []),
    ...(report.accepted ? [`The baseline accepts ${counted(report.accepted, "other finding")}.`] : []),
    ...warnings,
    ...findings.flatMap(describe),
    ...report.graphs
      .filter(({ unknown }) => unknown.length > 0)
      .flatMap(({ name, span, unknown }) => [
        "",
        `${place(span)} \`${name}\` is only partly understood, so faults may be missed`,
        ...firstOf(unknown.map((part) => `  ${place(part.span)} ${part.reason}`)),
      ]),
  ]);
}

interface GraphArguments {
  paths?: string[];
  name?: string;
  format?: "text" | "mermaid" | "json";
}

export async function graph({ paths, name, format }: GraphArguments): Promise<string[]> {
  const { workspace, report, warnings } = await checkConfined(paths);
  const chosen = report.graphs.filter((each) => each.name === (name ?? each.name));
  if (chosen.length === 0 && report.graphs.length > 0) {
    const names = new Set(report.graphs.map((each) => each.name));
    throw new Error(`There is no graph ${name}. The graphs are ${[...names].join(", ")}.`);
  }
  // Redacted before Mermaid's escapes can disguise a secret.
  const text = json({ graphs: chosen.map((each) => previewOf(each, report.findings, workspace.texts)) }, shown);
  if (format === "json") return [text];
  const { graphs } = JSON.parse(text) as { graphs: GraphPreview[] };
  if (graphs.length === 0) return lines([...warnings, `Found no graph in ${counted(workspace.fileCount, "file")}.`]);
  if (format === "mermaid") return [toMermaid(graphs, (each) => `${each.name} in ${each.place.file}`)];
  return lines([...warnings, ...graphs.flatMap(outline)]);
}

/** Shorter than JSON, and unlike a diagram it has the channels. */
function outline({ name, place, nodes, edges, channels, unknown }: GraphPreview): string[] {
  const list = (label: string, names: string[]): string => (names.length > 0 ? `, ${label} ${names.join(", ")}` : "");
  return [
    `Graph ${name} (${lineName(place.file, place)})`,
    "Channels:",
    ...channels.map((each) => `  ${each.name}: reducer ${reducerOf(each)}${list("written by", each.writers)}`),
    "Nodes:",
    ...nodes.flatMap((node) => [
      `  ${node.name} (${lineName(node.place.file, node.place)})${list("writes", node.writes)}`,
      ...(node.subgraph ? outline(node.subgraph).map((line) => `    ${line}`) : []),
    ]),
    "Edges:",
    ...edges.map(
      ({ from, to, kind, label }) =>
        `  ${from} -> ${to}${kind === "edge" ? "" : ` (${kind}${label ? ` ${label}` : ""})`}`,
    ),
    ...firstOf(unknown.map(({ place, reason }) => `  Not understood at ${lineName(place.file, place)}: ${reason}`)),
  ];
}

/** The text of a channel that a schema inherits is the schema's name, which says less than its kind. */
function reducerOf({ reducer, reducerText }: PreviewChannel): string {
  return reducer === "messages" ? "for messages" : (reducerText ?? reducer);
}

function firstOf(places: string[]): string[] {
  const more = places.length - MAX_PLACES;
  return more > 0 ? [...places.slice(0, MAX_PLACES), `  and ${more} more, which the json format lists`] : places;
}

function lines(all: string[]): string[] {
  return all.map((line) => `${printable(redactText(line))}\n`);
}

/** Each string is redacted by itself, so that the JSON stays valid. */
function json(value: object, fileName = (file: string): string => file): string {
  const replacer = (key: string, part: unknown): unknown =>
    typeof part !== "string" || key === "fingerprint" ? part : redactText(key === "file" ? fileName(part) : part);
  return printableJson(JSON.stringify(value, replacer));
}
