import type { Location, Position, Range, TextEdit } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import type { TextEdit as Edit } from "../analysis/model/finding";
import type { Span } from "../analysis/model/graph";
import type { Cursor } from "../analysis/ide/navigation";
import { join } from "../analysis/model/paths";
import type { Texts } from "../analysis/workspace/texts";
import { isNotebook, withCell } from "../common/notebooks";
import { hostPath } from "../disk/storage";

const EXTENSIONS = new Map([
  ["typescript", "ts"],
  ["typescriptreact", "tsx"],
  ["javascript", "js"],
  ["javascriptreact", "jsx"],
  ["python", "py"],
]);

export function isUntitled(uri: string): boolean {
  return uri.startsWith("untitled:");
}

/** Translates between the protocol's URIs and positions and the analysis's paths and offsets. */
export class Locations {
  /** The URI that the client used for each file, since clients differ in what they escape. */
  private readonly spellings = new Map<string, string>();

  /** The paths that stand for untitled documents, by URI. */
  private readonly untitled = new Map<string, string>();

  /** The URIs of each open notebook's cells, in the order of the latest check. */
  private readonly cells = new Map<string, string[]>();

  constructor(private readonly texts: Texts) {}

  /** Undefined for a document that is neither a file nor an untitled source. For a cell, its notebook. */
  path(uri: string): string | undefined {
    const parsed = URI.parse(uri);
    return parsed.scheme === "file" ? hostPath(parsed.fsPath) : (this.untitled.get(uri) ?? this.cellOf(uri)?.file);
  }

  /** Without `uris`, the notebook has been closed. */
  setCells(file: string, uris?: string[]): void {
    if (uris) this.cells.set(file, uris);
    else this.cells.delete(file);
  }

  cellOf(uri: string): { file: string; cell: number } | undefined {
    for (const [file, uris] of this.cells) if (uris.includes(uri)) return { file, cell: uris.indexOf(uri) + 1 };
    return undefined;
  }

  /** Whether the span lies in a notebook that is not open, whose cells have no URIs. */
  isInClosedNotebook({ file }: Span): boolean {
    return isNotebook(file) && !this.cells.has(file);
  }

  /** Gives an untitled document a path in `folder`, so that its imports and settings are those of a file there. */
  placeUntitled({ uri, languageId }: TextDocument, folder = hostPath("/")): void {
    const extension = EXTENSIONS.get(languageId);
    if (!isUntitled(uri) || !extension) return;
    this.untitled.set(uri, join(folder, `${encodeURIComponent(uri)}.${extension}`));
  }

  /** A notebook that is not saved yet, as `placeUntitled`. */
  placeUntitledNotebook(uri: string, folder = hostPath("/")): void {
    if (isUntitled(uri)) this.untitled.set(uri, join(folder, `${encodeURIComponent(uri)}.ipynb`));
  }

  /** The message, with its cell where the location cannot show that. */
  message(span: Span, message: string): string {
    return this.isInClosedNotebook(span) ? withCell(message, this.texts.place(span)) : message;
  }

  remember(file: string, uri: string): void {
    this.spellings.set(file, uri);
  }

  uri(file: string): string {
    return this.spellings.get(file) ?? URI.file(file).toString();
  }

  /** The document that holds the span: its file, or its cell. */
  uriOf(span: Span): string {
    return this.cells.get(span.file)?.[(this.texts.place(span).cell ?? 0) - 1] ?? this.uri(span.file);
  }

  range(span: Span): Range {
    if (this.isInClosedNotebook(span)) return { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
    const { line, column, endLine, endColumn } = this.texts.place(span);
    return { start: { line: line - 1, character: column - 1 }, end: { line: endLine - 1, character: endColumn - 1 } };
  }

  lineOf(span: Span): { cell?: number; line: number } {
    const { cell, line } = this.texts.place(span);
    return { cell, line };
  }

  location(span: Span): Location {
    return { uri: this.uriOf(span), range: this.range(span) };
  }

  /** By document. Undefined if the client cannot make one of the edits. */
  changes(edits: Edit[]): Record<string, TextEdit[]> | undefined {
    if (edits.some(({ span }) => this.isInClosedNotebook(span))) return undefined;
    const changes: Record<string, TextEdit[]> = {};
    for (const { span, text } of edits)
      (changes[this.uriOf(span)] ??= []).push({ range: this.range(span), newText: text });
    return changes;
  }

  cursor(uri: string, { line, character }: Position): Cursor {
    const file = this.path(uri);
    const cell = this.cellOf(uri)?.cell;
    // Markdown is no part of a notebook's text, and neither is its JSON.
    if (!file || (isNotebook(file) && !this.texts.notebook(file)?.cell(cell))) return { file: uri, offset: 0 };
    return { file, offset: this.texts.offset(file, line + 1, character + 1, cell) };
  }
}
