import {
  type Connection,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  TextDocuments,
  WatchKind,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { SOURCE_EXTENSIONS } from "../analysis/languages/registry";
import { isWithin } from "../analysis/model/paths";
import { isInstalled } from "../analysis/workspace/discovery";
import type { Workspace } from "../analysis/workspace/workspace";
import { isNotebook } from "../common/notebooks";
import type { LiveCheck } from "./live-check";
import { isUntitled, type Locations } from "./locations";
import { followNotebooks, OpenNotebook } from "./notebooks";

const WATCHERS = [
  // A folder that is moved or deleted comes as one event with the folder's name.
  { globPattern: "**/*", kind: WatchKind.Create | WatchKind.Delete },
  { globPattern: `**/*.{${SOURCE_EXTENSIONS.join(",")},json,toml,yaml}`, kind: WatchKind.Change },
  { globPattern: "**/.gitignore", kind: WatchKind.Change },
];

/** Passes on to the workspace what the client says about documents, files and folders. */
export class Synchronization {
  private readonly documents = new TextDocuments(TextDocument);
  /** The documents that were opened or edited since the last report, with the version that was read. */
  private readonly read = new Map<string, number>();
  /** The open documents whose files have been moved or deleted. */
  private readonly orphans = new Set<string>();
  private readonly notebooks: ReadonlyMap<string, OpenNotebook>;
  private folders: string[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly live: LiveCheck,
    private readonly locations: Locations,
  ) {
    const opened = new WeakSet<TextDocument>();
    this.documents.onDidChangeContent(({ document }) => {
      if (!opened.has(document)) locations.placeUntitled(document, this.folders[0]);
      this.follow(document, opened.has(document));
      opened.add(document);
    });
    this.documents.onDidClose(({ document }) => this.close(document.uri));
    this.documents.listen(connection);
    this.notebooks = followNotebooks(connection, {
      changed: (notebook, typed) => {
        locations.placeUntitledNotebook(notebook.uri, this.folders[0]);
        if (isNotebook(locations.path(notebook.uri) ?? "")) this.follow(notebook, typed);
      },
      closed: (uri) => this.close(uri),
    });
    connection.onDidChangeWatchedFiles(({ changes }) => {
      for (const path of this.paths(changes)) {
        if (!isInstalled(path) && !path.includes("/.git/")) live.change(() => this.changedOnDisk(path));
      }
    });
  }

  /** The protocol allows diagnostics and registrations only after `initialized`. */
  start({ capabilities, workspaceFolders, rootUri }: InitializeParams): void {
    this.setFolders(this.paths(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : [])));
    if (capabilities.workspace?.workspaceFolders) {
      this.connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const gone = this.paths(removed);
        this.setFolders([...this.folders.filter((folder) => !gone.includes(folder)), ...this.paths(added)]);
      });
    }
    if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      this.connection.client
        .register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS })
        .catch((error: unknown) => this.connection.console.warn(`Files are not watched: ${String(error)}`));
    }
  }

  takeRead(): Map<string, number> {
    const read = new Map(this.read);
    this.read.clear();
    return read;
  }

  private setFolders(folders: string[]): void {
    this.folders = folders;
    this.live.change(() => this.workspace.setFolders(folders));
  }

  private follow(document: TextDocument | OpenNotebook, typed: boolean): void {
    const file = this.locations.path(document.uri);
    if (!file || this.locations.cellOf(document.uri)) return;
    this.locations.remember(file, document.uri);
    // A document changes in place, so its text and version are taken together, when the check starts.
    this.live.change(() => this.take(file, document), typed ? file : undefined);
  }

  private take(file: string, document: TextDocument | OpenNotebook): void {
    this.orphans.delete(file);
    this.workspace.setText(file, document.getText());
    this.workspace.setNamed(file, !isInstalled(file));
    if (!(document instanceof OpenNotebook)) return void this.read.set(document.uri, document.version);
    this.locations.setCells(
      file,
      document.cells.map((cell) => cell.document),
    );
    for (const { uri, version } of document.documents.values()) this.read.set(uri, version);
  }

  private drop(file: string): void {
    this.locations.setCells(file);
    this.workspace.setText(file, undefined);
    this.workspace.setNamed(file, false);
  }

  /** A tab outlives a file that is moved or deleted. Its text counts again once it is edited or the file is back. */
  private changedOnDisk(path: string): void {
    for (const document of [...this.documents.all(), ...this.notebooks.values()]) {
      const file = this.locations.path(document.uri);
      if (!file || isUntitled(document.uri) || !isWithin(path, file)) continue;
      if (!this.workspace.texts.isOnDisk(file)) {
        this.orphans.add(file);
        this.drop(file);
      } else if (this.orphans.has(file)) {
        this.take(file, document);
      }
    }
    this.workspace.changedOnDisk(path);
  }

  private close(uri: string): void {
    const file = this.locations.path(uri);
    if (!file || this.locations.cellOf(uri)) return;
    this.live.change(() => {
      this.orphans.delete(file);
      this.drop(file);
      this.read.delete(uri);
    });
  }

  private paths(items: { uri: string }[]): string[] {
    return items.flatMap(({ uri }) => this.locations.path(uri) ?? []);
  }
}
