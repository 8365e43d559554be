// The notebooks that are open in the client. The library's `NotebookDocuments` does not report a cell that is moved.
import { type Connection, type NotebookCell, NotebookCellKind, type TextDocumentItem } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { cellsJson } from "../common/notebooks";

export class OpenNotebook {
  readonly documents = new Map<string, TextDocument>();

  constructor(
    readonly uri: string,
    public version: number,
    /** Markdown cells too, since they count in a cell's number. */
    readonly cells: NotebookCell[],
  ) {}

  open(items: TextDocumentItem[]): void {
    for (const { uri, languageId, version, text } of items)
      this.documents.set(uri, TextDocument.create(uri, languageId, version, text));
  }

  getText(): string {
    return cellsJson(
      this.cells.map(({ kind, document }) => {
        const code = kind === NotebookCellKind.Code ? this.documents.get(document) : undefined;
        return { language: code?.languageId, source: code?.getText() ?? "" };
      }),
    );
  }
}

interface Listener {
  changed(notebook: OpenNotebook, typed: boolean): void;
  closed(uri: string): void;
}

/** The result is kept up to date, by URI. */
export function followNotebooks(connection: Connection, listener: Listener): ReadonlyMap<string, OpenNotebook> {
  const notebooks = new Map<string, OpenNotebook>();
  const { synchronization } = connection.notebooks;
  synchronization.onDidOpenNotebookDocument(({ notebookDocument: { uri, version, cells }, cellTextDocuments }) => {
    const notebook = new OpenNotebook(uri, version, cells);
    notebook.open(cellTextDocuments);
    notebooks.set(uri, notebook);
    listener.changed(notebook, false);
  });
  synchronization.onDidChangeNotebookDocument(({ notebookDocument: { uri, version }, change }) => {
    const notebook = notebooks.get(uri);
    if (!notebook || !change.cells) return;
    const { cells, documents } = notebook;
    const { structure, data = [], textContent = [] } = change.cells;
    notebook.version = version;
    if (structure) cells.splice(structure.array.start, structure.array.deleteCount, ...(structure.array.cells ?? []));
    for (const closed of structure?.didClose ?? []) documents.delete(closed.uri);
    notebook.open(structure?.didOpen ?? []);
    for (const cell of cells) cell.kind = data.find(({ document }) => document === cell.document)?.kind ?? cell.kind;
    for (const { document, changes } of textContent) {
      const known = documents.get(document.uri);
      if (known) TextDocument.update(known, changes, document.version);
    }
    listener.changed(notebook, textContent.length > 0);
  });
  synchronization.onDidCloseNotebookDocument(({ notebookDocument: { uri } }) => {
    if (notebooks.delete(uri)) listener.closed(uri);
  });
  return notebooks;
}
