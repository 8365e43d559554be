import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { FileTooLarge, MAX_FILE_SIZE, MAX_NOTEBOOK_SIZE, type Storage } from "../analysis/workspace/texts";
import { describeError } from "../common/errors";
import { isNotebook } from "../common/notebooks";
import { decode } from "./decoding";

/** The absolute path with `/` that the analysis uses. */
export function hostPath(native: string): string {
  return path.resolve(native).replaceAll(path.sep, "/");
}

/** The rule's page, which is shipped beside `dist`. */
export function rulePage(rule: string): string {
  return path.resolve(__dirname, "../docs/rules", `${rule}.md`);
}

function stat(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function list(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

function attempt<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw new Error(`It cannot be read: ${describeError(cause)}.`, { cause });
  }
}

function isTracked(folder: string): boolean {
  // A repository must not get to run code: neither through a file monitor in its settings, nor as a `git` in its folder.
  const args = ["-c", "core.fsmonitor=", "-C", folder, "ls-files", "--error-unmatch", "."];
  return spawnSync("git", args, { cwd: __dirname, stdio: "ignore", windowsHide: true }).status === 0;
}

/** The file that a link leads to, named as it would be found from `folder`, which may itself lie behind a link. */
function linkedFile(link: string, folder: string): string | undefined {
  if (!stat(link)?.isFile()) return undefined;
  return hostPath(path.resolve(folder, path.relative(fs.realpathSync(folder), fs.realpathSync(link))));
}

const names = (entries: fs.Dirent[]): string[] => entries.map((entry) => entry.name);

export const disk: Storage = {
  readFile(file) {
    const stats = stat(file);
    if (!stats?.isFile()) return undefined;
    const limit = isNotebook(file) ? MAX_NOTEBOOK_SIZE : MAX_FILE_SIZE;
    if (stats.size > limit) throw new FileTooLarge(limit);
    return decode(
      file,
      attempt(() => fs.readFileSync(file)),
    );
  },
  isFile: (file) => stat(file)?.isFile() ?? false,
  list,
  isTracked,
  linkedFile,
  entries(folder) {
    const entries = stat(folder)?.isDirectory() ? attempt(() => fs.readdirSync(folder, { withFileTypes: true })) : [];
    return {
      files: names(entries.filter((entry) => entry.isFile())),
      folders: names(entries.filter((entry) => entry.isDirectory())),
      links: names(entries.filter((entry) => entry.isSymbolicLink())),
    };
  },
};
