import { pathToFileURL } from "node:url";
import type { ArtifactLocation, Fix, Location, Log, Notification, Region, Result as SarifResult } from "sarif";
import { version } from "../../../package.json";
import type { Severity } from "../../analysis/model/finding";
import type { Span } from "../../analysis/model/graph";
import { isWithin, join, relativeTo } from "../../analysis/model/paths";
import { groupBy } from "../../analysis/model/weak-memo";
import { RULES } from "../../analysis/rules/catalogue";
import { type OfferedFix, offeredFixes } from "../../analysis/workspace/report-json";
import { isNotebook, withCell } from "../../common/notebooks";
import { escaped, placeOnDisk } from "../../disk/notebook-file";
import type { Result } from "./result";

const ROOT = "%SRCROOT%";
const LEVELS: Record<Severity, SarifResult.level> = { error: "error", warning: "warning", info: "note", hint: "note" };

export function toSarif({ workspace, report, root }: Result): Log {
  const artifact = (file: string): ArtifactLocation => artifactIn(root, file);
  const region = (span: Span): Region => {
    const { line, column, endLine, endColumn } = placeOnDisk(span, workspace.texts);
    return { startLine: line, startColumn: column, endLine, endColumn };
  };
  const location = (span: Span): Location => {
    const { file, ...place } = workspace.texts.place(span);
    return {
      physicalLocation: { artifactLocation: artifact(file), region: region(span) },
      ...(place.cell && { properties: place }),
    };
  };
  const messageAt = (span: Span, text: string) => message(withCell(text, workspace.texts.place(span)));
  const fix = ({ title, safe, edits }: OfferedFix): Fix => ({
    description: message(title),
    artifactChanges: [...groupBy(edits, ({ span }) => span.file)].map(([file, inFile]) => ({
      artifactLocation: artifact(file),
      replacements: inFile.map(({ span, text }) => ({
        deletedRegion: region(span),
        insertedContent: { text: isNotebook(file) ? escaped(text) : text },
      })),
    })),
    properties: { safe },
  });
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
    help: { text: `${summary} For examples, run: superstep explain ${id}` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Superstep", version, rules } },
        originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(join(root, "")).href } },
        columnKind: "utf16CodeUnits",
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: report.findings.map((finding) => ({
          ruleId: finding.rule,
          ruleIndex: RULES.findIndex(({ id }) => id === finding.rule),
          level: LEVELS[finding.severity],
          message: messageAt(finding.span, finding.message),
          locations: [location(finding.span)],
          relatedLocations: finding.related.map((related, id) => ({
            id,
            ...location(related.span),
            message: messageAt(related.span, related.message),
          })),
          partialFingerprints: { "superstep/v1": workspace.keys.fingerprint(finding, root) },
          fixes: offeredFixes(finding, workspace).map(fix),
        })),
      },
    ],
  };
}

function artifactIn(root: string, file: string): ArtifactLocation {
  // SARIF allows no `..` in a URI, and on Windows a file on another drive has no relative path.
  if (!isWithin(root, file)) return { uri: pathToFileURL(file).href };
  return { uri: relativeTo(root, file).split("/").map(encodeURIComponent).join("/"), uriBaseId: ROOT };
}

/** In a SARIF message, braces mark placeholders and `[text](target)` a link. */
function message(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}
