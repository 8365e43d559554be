import path from "node:path";
import { pathToFileURL } from "node:url";
import type { ArtifactLocation, Location, Log, Notification, Result as SarifResult } from "sarif";
import { version } from "../../../package.json";
import type { Severity } from "../../analysis/model/finding";
import type { Span } from "../../analysis/model/graph";
import { RULES } from "../../analysis/rules/catalogue";
import { shown } from "./paths";
import type { Result } from "./result";

const ROOT = "%SRCROOT%";
const LEVELS: Record<Severity, SarifResult.level> = { error: "error", warning: "warning", info: "note", hint: "note" };

export function toSarif({ workspace, report }: Result): Log {
  const location = (span: Span): Location => {
    const { line, column, endLine, endColumn } = workspace.texts.place(span);
    const region = { startLine: line, startColumn: column, endLine, endColumn };
    return { physicalLocation: { artifactLocation: artifact(span.file), region } };
  };
  const notifications: Notification[] = [
    ...report.skipped.map(({ file, reason }) => ({
      level: "warning" as const,
      message: message(`This file was not fully checked. ${reason}`),
      locations: [{ physicalLocation: { artifactLocation: artifact(file) } }],
    })),
    ...report.graphs.flatMap(({ name, unknown }) =>
      unknown.map(({ span, reason }) => ({
        level: "note" as const,
        message: message(`\`${name}\` is only partly understood: ${reason}`),
        locations: [location(span)],
      })),
    ),
  ];
  const rules = RULES.map(({ id, summary, severity }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: summary },
    help: { text: `${summary} See docs/rules/${id}.md in Superstep's package.` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Superstep", version, rules } },
        originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(path.join(process.cwd(), path.sep)).href } },
        columnKind: "utf16CodeUnits",
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: report.findings.map((finding) => ({
          ruleId: finding.rule,
          ruleIndex: RULES.findIndex(({ id }) => id === finding.rule),
          level: LEVELS[finding.severity],
          message: message(finding.message),
          locations: [location(finding.span)],
          relatedLocations: finding.related.map((related, id) => ({
            id,
            ...location(related.span),
            message: message(related.message),
          })),
        })),
      },
    ],
  };
}

function artifact(file: string): ArtifactLocation {
  const relative = shown(file);
  // SARIF allows no `..` in a URI, and on Windows a file on another drive has no relative path.
  if (relative.startsWith("../") || path.isAbsolute(relative)) return { uri: pathToFileURL(file).href };
  return { uri: relative.split("/").map(encodeURIComponent).join("/"), uriBaseId: ROOT };
}

/** In a SARIF message, braces mark placeholders and `[text](target)` a link. */
function message(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}
