import { type Diagnostic, DiagnosticSeverity, type PublishDiagnosticsParams } from "vscode-languageserver";
import { URI } from "vscode-uri";
import type { Finding, Severity } from "../analysis/model/finding";
import type { Span } from "../analysis/model/graph";
import type { Report } from "../analysis/workspace/workspace";
import { rulePage } from "../disk/storage";
import type { Locations } from "./locations";

const SOURCE = "superstep";
const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toDiagnostic({ rule, severity, message, span, related }: Finding, locations: Locations): Diagnostic {
  return {
    range: locations.range(span),
    severity: SEVERITIES[severity],
    code: rule,
    codeDescription: { href: URI.file(rulePage(rule)).toString() },
    source: SOURCE,
    message: locations.message(span, message),
    relatedInformation: related.map(({ span, message }) => ({
      location: locations.location(span),
      message: locations.message(span, message),
    })),
  };
}

/** Works out which files' diagnostics differ from those that the client has. */
export class PublishedDiagnostics {
  private published = new Map<string, string>();

  constructor(private readonly locations: Locations) {}

  /** A file in `awaited` is in the result even if nothing changed, so that its client hears that it was checked. */
  update(report: Report, awaited: string[]): PublishDiagnosticsParams[] {
    const byUri = new Map<string, Diagnostic[]>([...this.published.keys(), ...awaited].map((uri) => [uri, []]));
    for (const uri of awaited) this.published.delete(uri);
    const add = (span: Span, diagnostic: Diagnostic): void => {
      const uri = this.locations.uriOf(span);
      if (!byUri.get(uri)?.push(diagnostic)) byUri.set(uri, [diagnostic]);
    };
    const addNotice = (span: Span, severity: Severity, message: string): void =>
      add(span, { range: this.locations.range(span), severity: SEVERITIES[severity], source: SOURCE, message });

    for (const finding of report.findings) add(finding.span, toDiagnostic(finding, this.locations));
    for (const { span, message } of report.settingsFaults) addNotice(span, "error", message);
    for (const { file, reason } of report.skipped) {
      addNotice({ file, start: 0, end: 0 }, "info", `This file was not fully checked. ${reason}`);
    }

    const all = [...byUri].map(([uri, diagnostics]) => ({ uri, diagnostics, json: JSON.stringify(diagnostics) }));
    const changed = all.filter(({ uri, json }) => this.published.get(uri) !== json);
    this.published = new Map(all.filter(({ diagnostics }) => diagnostics.length).map(({ uri, json }) => [uri, json]));
    return changed.map(({ uri, diagnostics }) => ({ uri, diagnostics }));
  }
}
