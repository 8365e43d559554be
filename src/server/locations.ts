import type { Location, Position, Range } from "vscode-languageserver";
import { URI } from "vscode-uri";
import type { Span } from "../analysis/model/graph";
import type { Cursor } from "../analysis/ide/navigation";
import type { Texts } from "../analysis/workspace/texts";
import { hostPath } from "../disk/storage";

/** Translates between the protocol's URIs and positions and the analysis's paths and offsets. */
export class Locations {
  /** The URI that the client used for each file, since clients differ in what they escape. */
  private readonly spellings = new Map<string, string>();

  constructor(private readonly texts: Texts) {}

  /** Undefined for a document that is no file. */
  path(uri: string): string | undefined {
    const parsed = URI.parse(uri);
    return parsed.scheme === "file" ? hostPath(parsed.fsPath) : undefined;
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
