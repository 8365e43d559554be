import fs from "node:fs";
import type { Finding } from "../../analysis/model/finding";
import { folderOf, isWithin, join } from "../../analysis/model/paths";
import { groupBy } from "../../analysis/model/weak-memo";
import { BASELINE_FILE, baselineText } from "../../analysis/workspace/baseline";
import { type FindingKey, keyText } from "../../analysis/workspace/finding-keys";
import type { Checked } from "../../analysis/workspace/report-json";
import { describeError } from "../../common/errors";
import { printable } from "../../common/printable";
import { counted } from "../../common/wording";
import { newBaselineFor, shown } from "../../disk/check-paths";
import { hostPath } from "../../disk/storage";

/** Writes the findings of `paths` into their baselines, and says what changed. Other paths' entries stay as they are. */
export function updateBaselines({ workspace, report }: Checked, paths: string[]): string[] {
  const { baselines, keys, texts } = workspace;
  const named = paths.map(hostPath);
  const homeOf = (finding: Finding): string =>
    baselines.candidatesFor(finding)[0] ?? newBaselineFor((finding.subject?.graphs[0] ?? finding).span.file, paths);
  const byBaseline = groupBy(keys.all.filter(workspace.isInFocus), homeOf);
  const stillFound = groupBy(keys.all, (finding) => keyText(keys.of(finding).key));

  const checkedFiles = workspace.filesInFocus();
  const existing = [...checkedFiles, ...named.map((each) => join(each, BASELINE_FILE))].flatMap(
    (file) => baselines.above(file) ?? [],
  );
  const targets = new Set([...byBaseline.keys(), ...existing]);
  if (targets.size === 0) targets.add(newBaselineFor(workspace.sourceFiles[0] ?? hostPath(BASELINE_FILE), paths));

  const plans = [...targets].sort().map((path) => {
    const { entries, fault } = texts.isFile(path) ? baselines.read(path) : { entries: new Map<string, FindingKey[]>() };
    if (fault) throw new Error(`${shown(path)} cannot be used. ${fault.message}`);
    const wasChecked = ({ file }: FindingKey): boolean =>
      !report.skipped.some((skipped) => isWithin(skipped.file, file)) &&
      (checkedFiles.has(file) || named.some((each) => isWithin(each, file) || isWithin(each, folderOf(path))));
    const after = new Map(
      [...entries].map(([text, same]) => {
        // Another graph, which was not asked about, may still have a finding in a file that was.
        return [text, wasChecked(same[0]!) ? same.slice(0, stillFound.get(text)?.length ?? 0) : same];
      }),
    );
    for (const finding of byBaseline.get(path) ?? []) {
      const { key, repeat } = keys.of(finding);
      if (repeat >= (after.get(keyText(key))?.length ?? 0))
        after.set(keyText(key), Array<FindingKey>(repeat + 1).fill(key));
    }
    return { path, after, added: surplus(after, entries), removed: surplus(entries, after) };
  });

  return plans.map(({ path, after, added, removed }) => {
    const accepted = [...after.values()].flat();
    if (added + removed > 0 || !texts.readFile(path)) write(path, baselineText(path, accepted), texts.readFile(path));
    const changes = added + removed > 0 ? `${added} added, ${removed} removed` : "no change";
    return `${printable(shown(path))} accepts ${counted(accepted.length, "finding")}: ${changes}.`;
  });
}

/** How many entries `a` has that `b` lacks. */
function surplus(a: Map<string, FindingKey[]>, b: Map<string, FindingKey[]>): number {
  return [...a].reduce((sum, [text, same]) => sum + Math.max(same.length - (b.get(text)?.length ?? 0), 0), 0);
}

/** Through a draft, so that a full disk leaves the old baseline whole. */
function write(path: string, text: string, before: string | undefined): void {
  const real = before === undefined ? path : fs.realpathSync(path);
  const draft = `${real}.${process.pid}.draft`;
  try {
    fs.writeFileSync(draft, before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    fs.renameSync(draft, real);
  } catch (cause) {
    throw new Error(`Cannot write ${shown(path)}: ${describeError(cause)}.`, { cause });
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
