import fs from "node:fs";
import path from "node:path";
import { FileTooLarge, MAX_FILE_SIZE, type Storage } from "../analysis/workspace/texts";
import { describeError } from "../common/errors";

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

const decoder = new TextDecoder();
const names = (entries: fs.Dirent[]): string[] => entries.map((entry) => entry.name);

export const disk: Storage = {
  readFile(file) {
    const stats = stat(file);
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_FILE_SIZE) throw new FileTooLarge();
    return decoder.decode(attempt(() => fs.readFileSync(file)));
  },
  isFile: (file) => stat(file)?.isFile() ?? false,
  list,
  entries(folder) {
    const entries = stat(folder)?.isDirectory() ? attempt(() => fs.readdirSync(folder, { withFileTypes: true })) : [];
    return {
      files: names(entries.filter((entry) => entry.isFile())),
      folders: names(entries.filter((entry) => entry.isDirectory())),
    };
  },
};
