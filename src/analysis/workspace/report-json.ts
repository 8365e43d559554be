// A report as `check --format json` and the MCP server give it.
import type { Finding, TextEdit } from "../model/finding";
import type { Span } from "../model/graph";
import type { Place } from "../model/span";
import { editsOf } from "./fixing";
import type { Report, Workspace } from "./workspace";

export interface OfferedFix {
  title: string;
  /** Whether `--fix` applies it without `--unsafe-fixes`. */
  safe: boolean;
  /** In order of file and position. */
  edits: TextEdit[];
}

/** The fixes that can be worked out and that edit only the user's own files, the best first. */
export function offeredFixes({ fixes }: Finding, workspace: Workspace): OfferedFix[] {
  return fixes
    .toSorted((a, b) => Number(b.preferred) - Number(a.preferred))
    .flatMap((fix) => {
      const edits = editsOf(fix, workspace.texts).sort(byPlace);
      if (edits.length === 0 || !edits.every(({ span }) => workspace.isOwn(span.file))) return [];
      return { title: fix.title, safe: editsOf(fix, workspace.texts, true).length > 0, edits };
    });
}

function byPlace({ span: a }: TextEdit, { span: b }: TextEdit): number {
  return a.file === b.file ? a.start - b.start || a.end - b.end : a.file < b.file ? -1 : 1;
}

export interface Checked {
  workspace: Workspace;
  report: Report;
  /** The repository's root, from which fingerprints name files. */
  root: string;
}

/** `shown` gives a file's name in the output. */
export function reportJson({ workspace, report, root }: Checked, shown: (file: string) => string): object {
  const at = (span: Span): Place => ({ ...workspace.texts.place(span), file: shown(span.file) });
  const lineAt = (span: Span) => ({ file: at(span).file, cell: at(span).cell, line: at(span).line });
  return {
    findings: report.findings.map((finding) => ({
      rule: finding.rule,
      severity: finding.severity,
      message: finding.message,
      ...at(finding.span),
      related: finding.related.map(({ span, message }) => {
        const { file, cell, line, column } = at(span);
        return { file, cell, line, column, message };
      }),
      fingerprint: workspace.keys.fingerprint(finding, root),
      fixes: offeredFixes(finding, workspace).map((fix) => ({
        ...fix,
        edits: fix.edits.map(({ span, text }) => ({ ...at(span), text })),
      })),
    })),
    graphs: report.graphs.map(({ name, span, nodes, unknown }) => ({
      name,
      ...lineAt(span),
      nodes: [...new Set(nodes.map((node) => node.name.text))],
      unknown: unknown.map(({ span, reason }) => ({ ...lineAt(span), reason })),
    })),
    ...(report.skipped.length && {
      skipped: report.skipped.map(({ file, reason }) => ({ file: shown(file), reason })),
    }),
    ...(report.accepted && { accepted: report.accepted }),
  };
}
