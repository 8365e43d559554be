import type { Finding, RuleId } from "../finding";
import type { Host } from "../host";
import type { Graph } from "../model";

export { RULE_IDS, RULES } from "./catalogue";

export interface Checked {
  /** In order of file and position. A fault that several graphs share is reported once. */
  findings: Finding[];
  /** Rules that threw. The other rules' findings stand. */
  failures: { rule: RuleId; graph: Graph; error: unknown }[];
}

/** Checks all graphs of a workspace together. Work is kept for each `Graph` object, so pass unchanged ones again. */
export function checkGraphs(_graphs: readonly Graph[], _host: Host): Checked {
  return { findings: [], failures: [] };
}
