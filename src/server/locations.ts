import type { Location, Position, Range } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import type { Span } from "../analysis/model/graph";
import type { Cursor } from "../analysis/ide/navigation";
import { join } from "../analysis/model/paths";
import type { Texts } from "../analysis/workspace/texts";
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

  constructor(private readonly texts: Texts) {}

  /** Undefined for a document that is neither a file nor an untitled source. */
  path(uri: string): string | undefined {
    const parsed = URI.parse(uri);
    return parsed.scheme === "file" ? hostPath(parsed.fsPath) : this.untitled.get(uri);
  }

  /** Gives an untitled document a path in `folder`, so that its imports and settings are those of a file there. */
  placeUntitled({ uri, languageId }: TextDocument, folder = hostPath("/")): void {
    const extension = EXTENSIONS.get(languageId);
    if (!isUntitled(uri) || !extension) return;
    this.untitled.set(uri, join(folder, `${encodeURIComponent(uri)}.${extension}`));
  }

  remember(file: string, uri: string): void {
    this.spellings.set(file, uri);
  }

  uri(file: string): string {
    return this.spellings.get(file) ?? URI.file(file).toString();
  }

  range(span: Span): Range {
    const { line, column, endLine, endColumn } = this.texts.place(span);
    return { start: { line: line - 1, character: column - 1 }, end: { line: endLine - 1, character: endColumn - 1 } };
  }

  location(span: Span): Location {
    return { uri: this.uri(span.file), range: this.range(span) };
  }

  cursor(uri: string, { line, character }: Position): Cursor {
    const file = this.path(uri);
    return file ? { file, offset: this.texts.offset(file, line + 1, character + 1) } : { file: uri, offset: 0 };
  }
}
