import type { Finding } from "../../analysis/model/finding";
import { BASELINE_FILE } from "../../analysis/workspace/baseline";
import { bestFix } from "../../analysis/workspace/fixing";
import type { Checked } from "../../analysis/workspace/report-json";
import { printable } from "../../common/printable";
import { counted } from "../../common/wording";
import { shown } from "../../disk/check-paths";

/** What the formats print. */
export interface Result extends Checked {
  /** How many findings `--fix` cleared, and the files that it changed. */
  fixed?: { count: number; files: string[]; unsafe: boolean };
  /** Whether the formats that people read print hints too. */
  hints?: boolean;
}

/** The findings that the formats for people print. */
export function printedFindings({ report, hints }: Result): Finding[] {
  return report.findings.filter(({ severity }) => hints || severity !== "hint");
}

/** The last lines of the formats that people read. */
export function summary(result: Result): string[] {
  const { workspace, report, fixed } = result;
  const { graphs, skipped, accepted = 0 } = report;
  const findings = printedFindings(result);
  const hidden = report.findings.length - findings.length;
  const tally = Object.entries({ error: "error", warning: "warning", info: "note", hint: "hint" })
    .map(([severity, noun]) => ({ noun, count: findings.filter((finding) => finding.severity === severity).length }))
    .filter(({ count }) => count > 0)
    .map(({ count, noun }) => counted(count, noun));
  const files = counted(workspace.fileCount, "file");
  const partly = graphs.filter((graph) => graph.unknown.length).length;
  return [
    ...(fixed?.files ?? []).map((file) => `Changed ${printable(shown(file))}`),
    fixed !== undefined && `Fixed ${counted(fixed.count, "finding")}.`,
    graphs.length
      ? `Checked ${counted(graphs.length, "graph")} in ${files}: ${tally.join(", ") || "no findings"}.`
      : `Found no graph or agent in ${files}.`,
    hidden > 0 && `${counted(hidden, "hint")} ${hidden === 1 ? "is" : "are"} left out, which --hints prints.`,
    accepted > 0 && `${counted(accepted, "finding")} ${accepted === 1 ? "is" : "are"} accepted in ${BASELINE_FILE}.`,
    partly > 0 &&
      `${counted(partly, "graph")} ${partly === 1 ? "is" : "are"} only partly understood, so faults may be missed.`,
    skipped.length > 0 &&
      `${counted(new Set(skipped.map(({ file }) => file)).size, "file")} could not be fully checked.`,
  ].filter((line) => line !== false);
}

/** How many findings `--fix` would fix, and how many more `--unsafe-fixes` would. */
export function fixAdvice(result: Result): string[] {
  const { workspace, fixed } = result;
  if (fixed?.unsafe) return [];
  const fixable = printedFindings(result).filter((finding) => bestFix(finding, workspace, true));
  const safe = fixable.filter((finding) => bestFix(finding, workspace, false)).length;
  const unsafe = counted(fixable.length - safe, (fixed?.count ?? safe) ? "more finding" : "finding");
  return [
    !fixed && safe > 0 && `${counted(safe, "finding")} can be fixed with --fix.`,
    fixable.length > safe &&
      `${unsafe} can be fixed with --fix --unsafe-fixes, which may change what working code does.`,
  ].filter((line) => line !== false);
}
