/** The analysis reads files only through this. Paths are absolute, with `/`. */
export interface Host {
  /** The decoded text with no byte-order mark, or the editor's unsaved text. */
  readFile(file: string): string | undefined;
  isFile(file: string): boolean;
  /** The names in a folder; empty where there is no such folder. */
  list(folder: string): string[];
}

/** The folder of a file or folder, or `""` at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
