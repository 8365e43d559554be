import fs from "node:fs";
import path from "node:path";
import { languageOf, SOURCE_EXTENSIONS } from "../../analysis/languages/registry";
import { nameOf } from "../../analysis/model/paths";
import { SETTINGS_FILE } from "../../analysis/workspace/settings";
import { type Report, Workspace } from "../../analysis/workspace/workspace";
import { describeError } from "../../common/errors";
import { printable } from "../../common/printable";
import { disk, hostPath } from "../../disk/storage";
import { warn } from "../output";

/** A file's name in the output: relative to the working directory, with `/`. */
export function shown(file: string): string {
  return path.relative(".", file).replaceAll(path.sep, "/") || ".";
}

/**
 * Checks the paths given on the command line. Throws for a bad path or bad settings, which would make the result
 * misleading.
 */
export async function checkPaths(paths: string[]): Promise<{ workspace: Workspace; report: Report }> {
  const workspace = new Workspace(disk);
  const folders = paths.filter(isFolder);
  workspace.setFolders(folders.map(hostPath));
  for (const given of paths) if (!folders.includes(given)) workspace.setNamed(hostPath(given), true);
  const report = await workspace.check();

  const faults = report.settingsFaults.map(({ span, message }) => {
    const { line, column } = workspace.texts.place(span);
    return `${shown(span.file)}:${line}:${column}: ${message}`;
  });
  for (const { file, reason } of report.skipped) {
    // An unreadable file is an error only if it is all that was named. Otherwise the other files are still checked.
    const alone = !report.graphs.length && paths.every((given) => hostPath(given) === file);
    if (alone) faults.push(`${shown(file)} cannot be checked. ${reason}`);
    else if (nameOf(file) === SETTINGS_FILE) faults.push(`${shown(file)} cannot be used. ${reason}`);
  }
  if (faults.length) throw new Error(faults.map(printable).join("\n"));

  for (const given of paths) if (workspace.excludes(hostPath(given))) warn(`${given} is excluded by superstep.json.`);
  return { workspace, report };
}

/** Throws for a path that is neither a folder nor a source file. */
function isFolder(given: string): boolean {
  const name = printable(given) || '""';
  let stats;
  try {
    stats = fs.statSync(given, { throwIfNoEntry: false });
  } catch (cause) {
    throw new Error(`${name} cannot be checked: ${describeError(cause)}.`, { cause });
  }
  const advice = /[*?]/.test(given) ? " Patterns are left to the shell: name a folder to check all that is in it." : "";
  if (!stats) throw new Error(`There is no file or folder ${name}.${advice}`);
  if (stats.isDirectory()) return true;
  if (stats.isFile() && languageOf(given)) return false;
  throw new Error(`${name} is no source file. Name a folder or a .${SOURCE_EXTENSIONS.join(", .")} file.`);
}

export function warnOfSkipped({ skipped }: Report): void {
  for (const { file, reason } of skipped) warn(`${shown(file)} was not fully checked. ${reason}`);
}
