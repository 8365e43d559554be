// Checks the files and folders that a user or an agent names.
import fs from "node:fs";
import path from "node:path";
import { languageOf, SOURCE_EXTENSIONS } from "../analysis/languages/registry";
import { ancestorsOf, folderOf, isWithin, join, nameOf } from "../analysis/model/paths";
import { BASELINE_FILE } from "../analysis/workspace/baseline";
import type { Checked } from "../analysis/workspace/report-json";
import { SETTINGS_FILE } from "../analysis/workspace/settings";
import type { Storage } from "../analysis/workspace/texts";
import { Workspace } from "../analysis/workspace/workspace";
import { describeError } from "../common/errors";
import { printable } from "../common/printable";
import { disk, hostPath } from "./storage";

const PROJECT_MARKS = ["langgraph.json", "package.json", "pyproject.toml", "requirements.txt", SETTINGS_FILE];

export interface PathOptions {
  /** Also check the graphs that use a named path, even if that path has graphs of its own. */
  dependents?: boolean;
  /** A baseline is about to be written, so the check must see what later checks will see. */
  updateBaseline?: boolean;
  storage?: Storage;
}

/** A file's name in the output: relative to the working directory, with `/`. */
export function shown(file: string): string {
  return path.relative(".", file).replaceAll(path.sep, "/") || ".";
}

/** Throws for a bad path or bad settings, which would make the result misleading. */
export async function checkPaths(
  paths: string[],
  options: PathOptions = {},
): Promise<Checked & { warnings: string[] }> {
  const { storage = disk, dependents, updateBaseline } = options;
  const workspace = new Workspace(storage);
  const named = paths.map(hostPath);
  const folders = paths.filter(isFolder).map(hostPath);
  workspace.setFolders(folders);
  for (const file of named) if (!folders.includes(file)) workspace.setNamed(file, true);
  let report = await workspace.check();

  // Nodes and schemas are checked through their graphs. And a baseline holds what a check of its whole folder finds,
  // which depends on every graph that shares the code.
  const asked = workspace.sourceFiles;
  const used = named.filter((each) => dependents || !report.graphs.some(({ span }) => isWithin(each, span.file)));
  const usedFiles = new Set(asked.filter((file) => used.some((each) => isWithin(each, file))));
  const baselines = asked.flatMap(
    (file) => workspace.baselines.above(file) ?? (updateBaseline ? newBaselineFor(file, paths) : []),
  );
  const projects = used
    .filter((each) => asked.some((file) => isWithin(each, file)))
    .map((each) => projectAround(folders.includes(each) ? each : folderOf(each), storage));
  const around = [...new Set([...projects, ...baselines.map(folderOf)])].filter(
    (folder) => !folders.some((each) => isWithin(each, folder)),
  );
  if (around.length > 0) {
    workspace.setFolders([...folders, ...around]);
    workspace.focus = { files: new Set(asked), usersOf: usedFiles };
    report = await workspace.check();
  }

  const faults = report.settingsFaults.map(({ span, message }) => {
    const { line, column } = workspace.texts.place(span);
    return `${shown(span.file)}:${line}:${column}: ${message}`;
  });
  for (const { file, reason } of report.skipped) {
    // An unreadable file is an error only if it is all that was named. Otherwise the other files are still checked.
    const alone = !report.graphs.length && named.every((each) => each === file);
    if (alone) faults.push(`${shown(file)} cannot be checked. ${reason}`);
    else if (nameOf(file) === SETTINGS_FILE) faults.push(`${shown(file)} cannot be used. ${reason}`);
  }
  if (faults.length) throw new Error(faults.map(printable).join("\n"));

  const warnings = paths
    .filter((given) => workspace.excludes(hostPath(given)))
    .map((given) => `${given} is excluded by superstep.json.`);
  const here = hostPath(".");
  const root = repositoryAround(here, storage) ?? repositoryAround(named[0] ?? here, storage) ?? here;
  return { workspace, report, root, warnings };
}

/** Where a file that has no baseline yet gets one: in the working directory, or else in the folder that was named. */
export function newBaselineFor(file: string, paths: string[]): string {
  const folder = [".", ...paths].map(hostPath).find((each) => each !== file && isWithin(each, file));
  return join(folder ?? folderOf(file), BASELINE_FILE);
}

/** In a worktree or a submodule, `.git` is a file. */
function repositoryAround(folder: string, storage: Storage): string | undefined {
  return [folder, ...ancestorsOf(folder)].find((each) => storage.list(each).includes(".git"));
}

/** Where the graphs that import from `folder` may be. */
function projectAround(folder: string, storage: Storage): string {
  const here = hostPath(".");
  const isProject = (each: string): boolean => PROJECT_MARKS.some((mark) => storage.isFile(join(each, mark)));
  const marked = [folder, ...ancestorsOf(folder)].find(isProject);
  const isBelowHere = isWithin(here, marked ?? folder);
  return repositoryAround(folder, storage) ?? (isBelowHere ? here : (marked ?? folder));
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

export function skippedWarnings({ report }: Pick<Checked, "report">): string[] {
  return report.skipped.map(({ file, reason }) => `${shown(file)} was not fully checked. ${reason}`);
}
