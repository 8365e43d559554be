import type { Finding, Fix, TextEdit } from "../finding";
import type { Texts } from "./texts";
import type { Report, Workspace } from "./workspace";

/** Fixes that keep undoing each other stop here. */
const MAX_PASSES = 100;

export interface Fixed {
  /** The new text of each file that changed. */
  texts: Map<string, string>;
  count: number;
  /** What remains afterwards. */
  report: Report;
}

interface Candidate {
  identity: string;
  edits: TextEdit[];
}

/** The fix's edits, with the line endings of their files. A fix that cannot be worked out has none. */
export function editsOf(fix: Fix, texts: Texts): TextEdit[] {
  try {
    return fix.edits().map(({ span, text }) => {
      const ending = /\r\n|\r|\n/.exec(texts.readFile(span.file) ?? "")?.[0] ?? "\n";
      return { span, text: text.replace(/\r\n|\r|\n/g, ending) };
    });
  } catch {
    return [];
  }
}

/** What stays the same about a finding while the text around it moves. */
export function identityOf({ rule, span, message }: Finding): string {
  return `${rule}\n${span.file}\n${message}`;
}

/** Applies safe fixes to the workspace's text until none is left. It changes only files that `mayChange` allows. */
export async function applySafeFixes(workspace: Workspace, mayChange: (file: string) => boolean): Promise<Fixed> {
  const fixed: Fixed = { texts: new Map(), count: 0, report: await workspace.check() };
  const hopeless = new Set<string>();
  const occurrences = (identity: string): number =>
    fixed.report.findings.filter((finding) => identityOf(finding) === identity).length;
  let oneAtATime = false;

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const open = fixed.report.findings.filter((finding) => !hopeless.has(identityOf(finding)));
    const batch = compatible(await candidates(open, workspace, mayChange)).slice(0, oneAtATime ? 1 : undefined);
    if (!batch.length) break;
    const before = new Map(batch.map(({ identity }) => [identity, occurrences(identity)]));
    const changed = await applyIfItParses(batch, workspace);
    fixed.report = await workspace.check();
    if (!changed && batch.length > 1) {
      oneAtATime = true;
      continue;
    }
    for (const [file, text] of changed ?? []) fixed.texts.set(file, text);
    for (const [identity, count] of before) {
      const cleared = count - occurrences(identity);
      if (cleared > 0) fixed.count += cleared;
      else hopeless.add(identity);
    }
  }
  return fixed;
}

async function candidates(
  findings: Finding[],
  workspace: Workspace,
  mayChange: (file: string) => boolean,
): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const finding of findings) {
    const edits = safeEdits(finding, workspace.texts);
    const files = edits.map((edit) => edit.span.file);
    if (!edits.length || !files.every((file) => workspace.isOwn(file) && mayChange(file))) continue;
    if (await allParse(files, workspace)) found.push({ identity: identityOf(finding), edits });
  }
  return found;
}

export function safeEdits({ fixes }: Finding, texts: Texts): TextEdit[] {
  const offers = fixes.filter((fix) => fix.safe).map((fix) => editsOf(fix, texts));
  return offers.find((edits) => edits.length) ?? [];
}

/** Those that neither overlap nor touch an earlier one. An edit that several share, as of an import, is made once. */
function compatible(all: Candidate[]): Candidate[] {
  const taken: TextEdit[] = [];
  return all.flatMap(({ identity, edits }) => {
    const fresh = edits.filter((edit) => !taken.some((other) => isSame(edit, other)));
    if (fresh.some((edit) => taken.some((other) => touches(edit, other)))) return [];
    taken.push(...fresh);
    return [{ identity, edits: fresh }];
  });
}

function touches({ span: a }: TextEdit, { span: b }: TextEdit): boolean {
  return a.file === b.file && a.start <= b.end && b.start <= a.end;
}

function isSame(a: TextEdit, b: TextEdit): boolean {
  return touches(a, b) && a.span.start === b.span.start && a.span.end === b.span.end && a.text === b.text;
}

async function applyIfItParses(batch: Candidate[], workspace: Workspace): Promise<Map<string, string> | undefined> {
  const edits = batch.flatMap((candidate) => candidate.edits);
  const before = new Map(edits.map(({ span }) => [span.file, workspace.texts.readFile(span.file) ?? ""]));
  const after = new Map(before);
  // From the end, so that offsets stay valid and insertions at one place keep their order.
  for (const { span, text } of edits.sort((a, b) => a.span.start - b.span.start || a.span.end - b.span.end).reverse()) {
    const old = after.get(span.file) ?? "";
    after.set(span.file, old.slice(0, span.start) + text + old.slice(span.end));
  }
  for (const [file, text] of after) workspace.setText(file, text);
  if (await allParse([...after.keys()], workspace)) return after;
  for (const [file, text] of before) workspace.setText(file, text);
  return undefined;
}

async function allParse(files: string[], workspace: Workspace): Promise<boolean> {
  for (const file of files) if (!(await workspace.parses(file))) return false;
  return true;
}
