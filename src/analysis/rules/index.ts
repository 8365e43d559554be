import type { Finding, RuleId, Severity } from "../model/finding";
import type { Host } from "../model/host";
import type { Graph } from "../model/graph";
import { groupBy, memo } from "../model/weak-memo";
import { unplanned } from "../schedule/schedule";
import { RULE_IDS, RULES } from "./catalogue";
import { toFix } from "./support/fixes";
import { behavioursOf, type Report, type Rule, spanId } from "./support/rule";
import { duplicateAppend } from "./duplicate-append";
import { endlessCycle } from "./endless-cycle";
import { gotoWithStaticEdge } from "./goto-with-static-edge";
import { ignoredDefault } from "./ignored-default";
import { invalidReducer } from "./invalid-reducer";
import { invalidReturn } from "./invalid-return";
import { messageReducer } from "./message-reducer";
import { missingCheckpointer } from "./missing-checkpointer";
import { missingEnds } from "./missing-ends";
import { missingReducer } from "./missing-reducer";
import { nameClash } from "./name-clash";
import { needlessCommand } from "./needless-command";
import { overwrittenList } from "./overwritten-list";
import { stalledJoin } from "./stalled-join";
import { stateMutation } from "./state-mutation";
import { unevenJoin } from "./uneven-join";
import { unknownKey } from "./unknown-key";
import { unknownNode } from "./unknown-node";
import { unreachableNode } from "./unreachable-node";

export { RULE_IDS, RULES };

const CHECKS: Record<RuleId, Rule> = {
  "missing-reducer": missingReducer,
  "goto-with-static-edge": gotoWithStaticEdge,
  "overwritten-list": overwrittenList,
  "duplicate-append": duplicateAppend,
  "message-reducer": messageReducer,
  "invalid-reducer": invalidReducer,
  "ignored-default": ignoredDefault,
  "unknown-key": unknownKey,
  "state-mutation": stateMutation,
  "invalid-return": invalidReturn,
  "unknown-node": unknownNode,
  "missing-ends": missingEnds,
  "unreachable-node": unreachableNode,
  "endless-cycle": endlessCycle,
  "uneven-join": unevenJoin,
  "stalled-join": stalledJoin,
  "name-clash": nameClash,
  "missing-checkpointer": missingCheckpointer,
  "needless-command": needlessCommand,
};

const SEVERITIES: Severity[] = ["error", "warning", "info", "hint"];

export interface Checked {
  /** The graphs that were given, with what the schedule could not plan among their unknowns. */
  graphs: Graph[];
  /** In order of file and position. A fault that several graphs share is reported once. */
  findings: Finding[];
  /** Rules that threw. The other rules' findings stand. */
  failures: { rule: RuleId; graph: Graph; error: unknown }[];
}

const checkAlone = memo((graph: Graph) => {
  const reports: { rule: RuleId; report: Report }[] = [];
  const failures: Checked["failures"] = [];
  for (const rule of RULE_IDS) {
    try {
      reports.push(...CHECKS[rule](graph).map((report) => ({ rule, report })));
    } catch (error) {
      failures.push({ rule, graph, error });
    }
  }
  return { reports, failures };
});

const withUnplanned = memo((graph: Graph): Graph => {
  const [part] = [graph, ...(graph.variants ?? [])].flatMap(unplanned);
  return part ? { ...graph, unknown: [...graph.unknown, part] } : graph;
});

/** Checks all graphs of a workspace together. Work is kept for each `Graph` object, so pass unchanged ones again. */
export function checkGraphs(constructed: readonly Graph[], host: Host): Checked {
  const graphs = constructed.flatMap((graph) => [graph, ...(graph.variants ?? [])]);
  const findings = new Map<string, Finding>();
  let byFile: ReturnType<typeof graphsByFile> | undefined;
  const failures = graphs.flatMap((graph) => checkAlone(graph).failures);
  for (const graph of graphs) {
    for (const { rule, report } of checkAlone(graph).reports) {
      const { message, span, severity = RULES[rule].severity, related = [], remedies = [], about = "" } = report;
      const id = `${rule} ${spanId(span)} ${about}`;
      if (findings.has(id) && SEVERITIES.indexOf(findings.get(id)!.severity) <= SEVERITIES.indexOf(severity)) continue;
      try {
        const sharing = (file: string): Graph[] =>
          (byFile ??= graphsByFile(graphs)).get(file)?.map(({ graph }) => graph) ?? [];
        if (report.unless?.([...sharing(span.file), ...sharing(graph.span.file)])) continue;
      } catch (error) {
        failures.push({ rule, graph, error });
        continue;
      }
      const fixes = remedies.map((remedy) => toFix(remedy, graph.language, host));
      findings.set(id, { rule, severity, message, span, related, fixes });
    }
  }
  return { graphs: constructed.map(withUnplanned), findings: [...findings.values()].sort(byPlace), failures };
}

/** The files that hold a graph's nodes, routers and subgraphs. */
const filesOf = memo((graph: Graph) => {
  const spans = [
    ...graph.nodes.flatMap(({ name, subgraph }) => [name.span, (subgraph ?? graph).span]),
    ...behavioursOf(graph)
      .flatMap(({ outcomes }) => outcomes)
      .flatMap(({ writes, targets }) => [
        ...writes.map(({ key }) => key.span),
        ...targets.map(({ node }) => node.span),
      ]),
  ];
  return [...new Set(spans.map(({ file }) => file))].map((file) => ({ file, graph }));
});

function graphsByFile(graphs: Graph[]): Map<string, { graph: Graph }[]> {
  return groupBy(graphs.flatMap(filesOf), ({ file }) => file);
}

function byPlace({ span: a }: Finding, { span: b }: Finding): number {
  return a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
}
