import { TextDocument } from "vscode-languageserver-textdocument";
import { describeError } from "../../common/errors";
import type { Host } from "../model/host";
import type { Span } from "../model/graph";
import type { Place } from "../model/span";

/**
 * In bytes on disk, or characters in an editor. Larger files are bundles or data, and reading them slows each check.
 */
export const MAX_FILE_SIZE = 5_000_000;

export class FileTooLarge extends Error {
  constructor() {
    super(`It is larger than ${MAX_FILE_SIZE / 1e6} MB. If it is generated, add it to "exclude" in superstep.json.`);
  }
}

export interface Entries {
  files: string[];
  folders: string[];
  links: string[];
}

/** Access to the disk. Throws for a file or folder that exists but cannot be read. */
export interface Storage extends Host {
  entries(folder: string): Entries;
  /** Whether git tracks any file in the folder. */
  isTracked(folder: string): boolean;
  /** The file that a link below `folder` leads to. Undefined if it leads to a folder or to nothing. */
  linkedFile(link: string, folder: string): string | undefined;
}

/** The files as the analysis sees them, with unsaved edits. Texts are cached so that spans into them stay valid. */
export class Texts implements Storage {
  /** Why each file or folder that exists could not be read. */
  readonly unreadable = new Map<string, string>();
  private readonly unsaved = new Map<string, string>();
  private readonly cache = new Map<string, TextDocument | undefined>();

  constructor(private readonly storage: Storage) {}

  readFile(file: string): string | undefined {
    return this.document(file)?.getText();
  }

  isFile(file: string): boolean {
    return this.unsaved.has(file) || this.storage.isFile(file);
  }

  list(folder: string): string[] {
    return this.storage.list(folder);
  }

  entries(folder: string): Entries {
    try {
      return this.storage.entries(folder);
    } catch (error) {
      this.unreadable.set(folder, describeError(error));
      return { files: [], folders: [], links: [] };
    }
  }

  isTracked(folder: string): boolean {
    return this.storage.isTracked(folder);
  }

  linkedFile(link: string, folder: string): string | undefined {
    return this.storage.linkedFile(link, folder);
  }

  isOnDisk(file: string): boolean {
    return this.storage.isFile(file);
  }

  /** Without `text`, the file is read from the disk again. */
  setUnsaved(file: string, text: string | undefined): void {
    if (text === undefined) this.unsaved.delete(file);
    else this.unsaved.set(file, text);
  }

  isCached(file: string): boolean {
    return this.cache.has(file);
  }

  cachedFiles(): string[] {
    return [...this.cache.keys()];
  }

  forget(file: string): void {
    this.cache.delete(file);
    this.unreadable.delete(file);
  }

  place({ file, start, end }: Span): Place {
    const document = this.document(file);
    const [from, to] = [start, end].map((offset) => document?.positionAt(offset));
    return {
      file,
      line: (from?.line ?? 0) + 1,
      column: (from?.character ?? 0) + 1,
      endLine: (to?.line ?? 0) + 1,
      endColumn: (to?.character ?? 0) + 1,
    };
  }

  /** `line` and `column` start at 1. */
  offset(file: string, line: number, column: number): number {
    return this.document(file)?.offsetAt({ line: line - 1, character: column - 1 }) ?? 0;
  }

  /** The text of a line without its ending, or "" if there is no such line. */
  line(file: string, line: number): string {
    if (line < 1) return "";
    const span = { file, start: this.offset(file, line, 1), end: this.offset(file, line + 1, 1) };
    return this.slice(span).replace(/[\r\n]+$/, "");
  }

  slice({ file, start, end }: Span): string {
    return this.readFile(file)?.slice(start, end) ?? "";
  }

  private document(file: string): TextDocument | undefined {
    if (!this.cache.has(file)) {
      const text = this.read(file);
      this.cache.set(file, text === undefined ? undefined : TextDocument.create(file, "", 0, text));
    }
    return this.cache.get(file);
  }

  private read(file: string): string | undefined {
    try {
      const text = this.unsaved.get(file) ?? this.storage.readFile(file);
      if (text !== undefined && text.length > MAX_FILE_SIZE) throw new FileTooLarge();
      return text;
    } catch (error) {
      this.unreadable.set(file, describeError(error));
      return undefined;
    }
  }
}
