import { type CodeAction, CodeActionKind, type CodeActionParams } from "vscode-languageserver";
import type { Finding } from "../analysis/model/finding";
import { editsOf } from "../analysis/workspace/fixing";
import { ignoreFix } from "../analysis/workspace/ignore-comments";
import { distinct } from "../common/distinct";
import type { Workspace } from "../analysis/workspace/workspace";
import { toDiagnostic } from "./diagnostics";
import type { Locations } from "./locations";

/** The fixes of the findings that the range touches, each finding's best first and "ignore here" last. */
export function quickFixes(
  { textDocument, range, context }: CodeActionParams,
  findings: Finding[],
  workspace: Workspace,
  locations: Locations,
): CodeAction[] {
  if (context.only?.every((kind) => kind !== CodeActionKind.QuickFix && kind !== CodeActionKind.Empty)) return [];
  const from = locations.cursor(textDocument.uri, range.start);
  const to = locations.cursor(textDocument.uri, range.end);
  const here = findings.filter(
    ({ span }) => span.file === from.file && span.start <= to.offset && from.offset <= span.end,
  );
  const offers = [
    ...here.flatMap((finding) => finding.fixes.map((fix) => ({ finding, fix }))),
    ...here.map((finding) => ({ finding, fix: ignoreFix(finding, workspace.texts) })),
  ];

  const actions = offers.flatMap(({ finding, fix }) => {
    const edits = editsOf(fix, workspace.texts);
    if (!edits.length || !edits.every(({ span }) => workspace.isOwn(span.file))) return [];
    const changes = locations.changes(edits);
    if (!changes) return [];
    return {
      title: fix.title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [toDiagnostic(finding, locations)],
      isPreferred: fix.preferred,
      edit: { changes },
    };
  });
  return distinct(actions, ({ title, edit }) => JSON.stringify([title, edit]));
}
