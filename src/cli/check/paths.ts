import fs from "node:fs";
import path from "node:path";
import { languageOf, SOURCE_EXTENSIONS } from "../../analysis/workspace/discovery";
import { type Report, Workspace } from "../../analysis/workspace/workspace";
import { printable } from "../../recording/values/printable";
import { disk, hostPath } from "../../server/disk";

/** As output names a file: relative to the working directory, with `/`. */
export function shown(file: string): string {
  return path.relative(".", file).replaceAll(path.sep, "/");
}

/** Checks the paths given on the command line. Throws where the result would not be the one that was asked for. */
export async function checkPaths(paths: string[]): Promise<{ workspace: Workspace; report: Report }> {
  const workspace = new Workspace(disk);
  const files: string[] = [];
  const folders: string[] = [];
  for (const given of paths) {
    const stats = fs.statSync(given, { throwIfNoEntry: false });
    if (!stats) throw new Error(`There is no file or folder ${printable(given)}.`);
    if (stats.isDirectory()) folders.push(hostPath(given));
    else if (languageOf(given)) files.push(hostPath(given));
    else
      throw new Error(
        `${printable(given)} is no source file. Name a folder or a .${SOURCE_EXTENSIONS.join(", .")} file.`,
      );
  }
  workspace.setFolders(folders);
  for (const file of files) workspace.setNamed(file, true);
  const report = await workspace.check();

  const faults = report.settingsFaults.map(({ span, message }) => {
    const { line, column } = workspace.texts.place(span);
    return `${shown(span.file)}:${line}:${column}: ${message}`;
  });
  // Among other files it is only reported, so that it does not silence them.
  const only = paths.length === 1 && !report.graphs.length && report.skipped.find(({ file }) => file === files[0]);
  if (only) faults.push(`${shown(only.file)} cannot be checked. ${only.reason}`);
  if (faults.length) throw new Error(faults.map(printable).join("\n"));

  for (const given of paths) if (workspace.excludes(hostPath(given))) warn(`${given} is excluded by superstep.json.`);
  return { workspace, report };
}

export function warnOfSkipped({ skipped }: Report): void {
  for (const { file, reason } of skipped) warn(`${shown(file)} was not fully checked. ${reason}`);
}

export function warn(message: string): void {
  console.error(`superstep: ${printable(message)}`);
}
