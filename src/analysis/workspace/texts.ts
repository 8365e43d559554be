import { TextDocument } from "vscode-languageserver-textdocument";
import { describeError } from "../../common/errors";
import { isNotebook, parseCells } from "../../common/notebooks";
import type { TextEdit } from "../model/finding";
import type { Host } from "../model/host";
import type { Span } from "../model/graph";
import type { Place } from "../model/span";
import { mayConstructGraph } from "../syntax/constructions";
import { Notebook } from "./notebook";

/**
 * In bytes on disk, or characters in an editor. Larger files are bundles or data, and reading them slows each check.
 */
export const MAX_FILE_SIZE = 5_000_000;
/** Of a notebook with its outputs, which are dropped as it is read. Node.js makes no string much longer than this. */
export const MAX_NOTEBOOK_SIZE = 500_000_000;

export class FileTooLarge extends Error {
  constructor(limit = MAX_FILE_SIZE) {
    super(`It is larger than ${limit / 1e6} MB. If it is generated, add it to "exclude" in superstep.json.`);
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

/**
 * The files as the analysis sees them, with unsaved edits. Texts are cached so that spans into them stay valid.
 * The text of a notebook is the Python of its cells.
 */
export class Texts implements Storage {
  /** Why each file or folder that exists could not be read. */
  readonly unreadable = new Map<string, string>();
  private readonly unsaved = new Map<string, string>();
  private readonly cache = new Map<string, TextDocument | undefined>();
  private readonly notebooks = new Map<string, Notebook>();

  constructor(private readonly storage: Storage) {}

  readFile(file: string): string | undefined {
    return this.document(file)?.getText();
  }

  notebook(file: string): Notebook | undefined {
    return this.document(file) && this.notebooks.get(file);
  }

  /** The file after `edits`, in the form that `setUnsaved` takes. For a notebook, that is JSON without outputs. */
  content(file: string, edits: TextEdit[] = []): string | undefined {
    const own = edits.filter(({ span }) => span.file === file);
    const notebook = this.notebook(file);
    if (!notebook) return this.document(file) && edited(this.readFile(file)!, 0, own);
    return notebook.json((cell) => {
      const inCell = own.filter(({ span }) => notebook.cellAt(span.start) === cell);
      return edited(cell.document.getText(), cell.start, inCell);
    });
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
    this.notebooks.delete(file);
    this.unreadable.delete(file);
  }

  place({ file, start, end }: Span): Place {
    const cell = this.notebook(file)?.cellAt(start);
    const document = cell?.document ?? this.document(file);
    const [from, to] = [start, end].map((offset) => document?.positionAt(offset - (cell?.start ?? 0)));
    return {
      file,
      ...(cell && { cell: cell.number }),
      line: (from?.line ?? 0) + 1,
      column: (from?.character ?? 0) + 1,
      endLine: (to?.line ?? 0) + 1,
      endColumn: (to?.character ?? 0) + 1,
    };
  }

  /** `line` and `column` start at 1. In a notebook they count within `cell`. */
  offset(file: string, line: number, column: number, cell?: number): number {
    const { document = this.document(file), start = 0 } = this.notebook(file)?.cell(cell) ?? {};
    return start + (document?.offsetAt({ line: line - 1, character: column - 1 }) ?? 0);
  }

  /** The text of a line without its ending, or "" if there is no such line. */
  line(file: string, line: number, cell?: number): string {
    if (line < 1) return "";
    const document = this.notebook(file)?.cell(cell)?.document ?? this.document(file);
    const range = { start: { line: line - 1, character: 0 }, end: { line, character: 0 } };
    return document?.getText(range).replace(/[\r\n]+$/, "") ?? "";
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
      const content = this.unsaved.get(file) ?? this.storage.readFile(file);
      const text = content !== undefined && isNotebook(file) ? this.readNotebook(file, content) : content;
      if (text !== undefined && text.length > MAX_FILE_SIZE) throw new FileTooLarge();
      return text;
    } catch (error) {
      this.unreadable.set(file, describeError(error));
      return undefined;
    }
  }

  private readNotebook(file: string, json: string): string {
    const cells = parseCells(json);
    const other = cells.find(({ language, source }) => language && mayConstructGraph(source))?.language;
    if (other && cells.every(({ language }) => language !== "python"))
      throw new Error(`Its language is ${other}, and only Python notebooks are checked.`);
    const notebook = new Notebook(cells);
    this.notebooks.set(file, notebook);
    return notebook.text;
  }
}

/** `text` starts at the offset `start` of its file. */
function edited(text: string, start: number, edits: TextEdit[]): string {
  // From the end, so that offsets stay valid and insertions at one place keep their order.
  return edits
    .toSorted((a, b) => a.span.start - b.span.start || a.span.end - b.span.end)
    .reduceRight((old, { span, text }) => old.slice(0, span.start - start) + text + old.slice(span.end - start), text);
}
