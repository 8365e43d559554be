import type { Finding, Fix, TextEdit } from "../model/finding";
import { sameSpan, touches } from "../model/span";
import type { Texts } from "./texts";
import type { Report, Workspace } from "./workspace";

/** Stops fixes that keep causing new findings. Fixes that all touch one place need a pass each, so this is generous. */
const MAX_PASSES = 1000;

export interface Fixed {
  /** Each file that changed, as `Texts.content` gives it. */
  texts: Map<string, string>;
  count: number;
  /** What remains afterwards. */
  report: Report;
}

interface Candidate {
  identity: string;
  edits: TextEdit[];
  preferred: boolean;
}

interface FixOptions {
  /** Also apply fixes that can change what a working program does. */
  unsafe: boolean;
  /** Whether to fix hints too. Code is not rewritten for a finding that the user was not shown. */
  hints?: boolean;
  mayChange: (file: string) => boolean;
}

/** The fix's edits, with the line endings of their files. A fix that cannot be worked out has none. */
export function editsOf(fix: Fix, texts: Texts, onlyIfSafe = false): TextEdit[] {
  try {
    if (onlyIfSafe && !fix.isSafe()) return [];
    return fix.edits().map((edit) => fitted(edit, texts));
  } catch {
    return [];
  }
}

function fitted(edit: TextEdit, texts: Texts): TextEdit {
  const notebook = texts.notebook(edit.span.file);
  const { span, text } = notebook?.fit(edit) ?? edit;
  const around = notebook?.cellAt(span.start)?.document.getText() ?? texts.readFile(span.file) ?? "";
  return { span, text: text.replace(/\r\n|\r|\n/g, /\r\n|\r|\n/.exec(around)?.[0] ?? "\n") };
}

/** Identifies a finding across edits, which move its span. */
export function identityOf({ rule, span, message }: Finding): string {
  return `${rule}\n${span.file}\n${message}`;
}

/**
 * Applies fixes to the workspace's text until none is left. A fix is kept only if it clears its finding and the result
 * parses.
 */
export async function applyFixes(workspace: Workspace, options: FixOptions): Promise<Fixed> {
  const fixed: Fixed = { texts: new Map(), count: 0, report: await workspace.check() };
  const rejected = new Set<string>();
  const seenTexts = new Set<string>();
  let oneAtATime = false;

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const open = fixed.report.findings.filter(
      (finding) => (options.hints !== false || finding.severity !== "hint") && !rejected.has(identityOf(finding)),
    );
    const batch = compatible(await candidates(open, workspace, options)).slice(0, oneAtATime ? 1 : undefined);
    if (!batch.length) break;

    const edits = batch.flatMap((candidate) => candidate.edits);
    const files = [...new Set(edits.map(({ span }) => span.file))];
    const before = new Map(files.map((file) => [file, workspace.texts.content(file) ?? ""]));
    const after = new Map(files.map((file) => [file, workspace.texts.content(file, edits) ?? ""]));
    for (const entry of before) seenTexts.add(entry.join("\n"));
    if ([...after].every((entry) => seenTexts.has(entry.join("\n")))) {
      // These fixes undo earlier ones, as when two graphs share a router and need different names from it.
      for (const { identity } of batch) rejected.add(identity);
      continue;
    }
    for (const [file, text] of after) workspace.setText(file, text);
    const report = await workspace.check();
    const [had, has] = [tally(fixed.report), tally(report)];
    const uncleared = batch.filter(({ identity }) => (has.get(identity) ?? 0) >= (had.get(identity) ?? 0));

    if (!uncleared.length && (await allParse([...after.keys()], workspace))) {
      for (const [file, text] of after) fixed.texts.set(file, text);
      fixed.count += batch.length;
      fixed.report = report;
      continue;
    }
    for (const [file, text] of before) workspace.setText(file, text);
    fixed.report = await workspace.check();
    // Where the syntax broke, only trying the fixes singly shows which of them did it.
    const culprits = batch.length === 1 ? batch : uncleared;
    for (const { identity } of culprits) rejected.add(identity);
    oneAtATime = !culprits.length;
  }
  return fixed;
}

function tally({ findings }: Report): Map<string, number> {
  const counts = new Map<string, number>();
  for (const identity of findings.map(identityOf)) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  return counts;
}

/** The fixes to try next. Guesses come last, since a preferred fix may clear their findings too. */
async function candidates(findings: Finding[], workspace: Workspace, options: FixOptions): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const finding of findings) {
    const candidate = bestFix(finding, workspace, options.unsafe);
    const files = candidate?.edits.map(({ span }) => span.file) ?? [];
    if (candidate && files.every(options.mayChange) && (await allParse(files, workspace))) found.push(candidate);
  }
  const preferred = found.filter((candidate) => candidate.preferred);
  return preferred.length ? preferred : found;
}

/** The finding's first fix that can be worked out, and that edits only the user's own files. */
export function bestFix(finding: Finding, workspace: Workspace, unsafe: boolean): Candidate | undefined {
  for (const fix of finding.fixes.toSorted((a, b) => Number(b.preferred) - Number(a.preferred))) {
    const edits = editsOf(fix, workspace.texts, !unsafe);
    if (edits.length && edits.every(({ span }) => workspace.isOwn(span.file)))
      return { identity: identityOf(finding), edits, preferred: fix.preferred };
  }
  return undefined;
}

/** The candidates that neither overlap nor touch an earlier one. A shared edit, such as an import, is made once. */
function compatible(all: Candidate[]): Candidate[] {
  const taken: TextEdit[] = [];
  return all.flatMap((candidate) => {
    const fresh = candidate.edits.filter((edit) => !taken.some((other) => isSame(edit, other)));
    if (fresh.some((edit) => taken.some((other) => touches(edit.span, other.span)))) return [];
    taken.push(...fresh);
    return [{ ...candidate, edits: fresh }];
  });
}

function isSame(a: TextEdit, b: TextEdit): boolean {
  return sameSpan(a.span, b.span) && a.text === b.text;
}

async function allParse(files: string[], workspace: Workspace): Promise<boolean> {
  for (const file of files) if (!(await workspace.parses(file))) return false;
  return true;
}
