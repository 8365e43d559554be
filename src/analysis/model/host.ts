/** The analysis reads files only through this interface. Paths are absolute, with `/`. */
export interface Host {
  /** The decoded text with no byte-order mark, or the editor's unsaved text. */
  readFile(file: string): string | undefined;
  isFile(file: string): boolean;
  /** The names in a folder; empty where there is no such folder. */
  list(folder: string): string[];
}
