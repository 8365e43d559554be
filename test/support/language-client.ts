import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import {
  type ClientCapabilities,
  createMessageConnection,
  type Diagnostic,
  type InitializeResult,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type Range,
} from "vscode-languageserver-protocol/node";
import { GRAPHS_REQUEST, type GraphsResult } from "../../src/server/requests";

const dist = path.resolve(__dirname, "../../dist");

const CAPABILITIES: ClientCapabilities = {
  workspace: {
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    codeLens: { refreshSupport: true },
  },
  textDocument: { hover: { contentFormat: ["markdown"] } },
};

interface Options {
  folders?: string[];
  transport?: "stdio" | "ipc";
  capabilities?: ClientCapabilities;
  nodeArgs?: string[];
}

/** An editor's side of a real language server process. Files are named relative to `root`. */
export class LanguageClient {
  readonly connection: MessageConnection;
  /** Every request and notification from the server. */
  readonly received: { method: string; params: unknown }[] = [];
  private readonly child;
  private readonly published = new Map<string, Diagnostic[]>();
  private version = 0;

  constructor(
    readonly root: string,
    private readonly options: Options = {},
  ) {
    const ipc = options.transport === "ipc";
    const args = ipc ? [path.join(dist, "server.js"), "--node-ipc"] : [path.join(dist, "cli.js"), "lsp", "--stdio"];
    this.child = spawn(process.execPath, [...(options.nodeArgs ?? []), ...args], {
      stdio: ipc ? ["ignore", "inherit", "inherit", "ipc"] : ["pipe", "pipe", "inherit"],
    });
    this.connection = ipc
      ? createMessageConnection(new IPCMessageReader(this.child), new IPCMessageWriter(this.child))
      : createMessageConnection(this.child.stdout!, this.child.stdin!);
    this.connection.onRequest((method, params) => void this.received.push({ method, params }));
    this.connection.onNotification((method, params) => {
      this.received.push({ method, params });
      if (method !== "textDocument/publishDiagnostics") return;
      const { uri, diagnostics } = params as PublishDiagnosticsParams;
      this.published.set(uri, diagnostics);
    });
    this.connection.listen();
  }

  async start(): Promise<InitializeResult> {
    const { folders = ["."], capabilities = CAPABILITIES } = this.options;
    const workspaceFolders = folders.map((name) => ({ name, uri: this.uri(name) }));
    const params = { processId: process.pid, rootUri: null, capabilities, workspaceFolders };
    const result = await this.connection.sendRequest<InitializeResult>("initialize", params);
    await this.connection.sendNotification("initialized", {});
    return result;
  }

  /** Gives the exit status. */
  async stop(): Promise<number> {
    const exited = once(this.child, "exit");
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    const [status] = (await exited) as [number];
    this.connection.dispose();
    return status;
  }

  uri(name: string): string {
    return pathToFileURL(path.resolve(this.root, name)).href;
  }

  open(name: string, text = fs.readFileSync(path.resolve(this.root, name), "utf8")): Promise<void> {
    const textDocument = { uri: this.uri(name), languageId: "typescript", version: ++this.version, text };
    return this.connection.sendNotification("textDocument/didOpen", { textDocument });
  }

  edit(name: string, text: string, range?: Range): Promise<void> {
    const textDocument = { uri: this.uri(name), version: ++this.version };
    return this.connection.sendNotification("textDocument/didChange", {
      textDocument,
      contentChanges: [{ text, range }],
    });
  }

  close(name: string): Promise<void> {
    return this.connection.sendNotification("textDocument/didClose", { textDocument: { uri: this.uri(name) } });
  }

  /** Writes a file, or with `null` removes a file or folder, and tells the server as a watcher would. */
  save(name: string, text: string | null): Promise<void> {
    const file = path.resolve(this.root, name);
    const type = text === null ? 3 : fs.existsSync(file) ? 2 : 1;
    if (text === null) fs.rmSync(file, { recursive: true });
    else fs.writeFileSync(file, text);
    const changes = [{ uri: this.uri(name), type }];
    return this.connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
  }

  ask<T>(method: string, name: string, params: object = {}): Promise<T> {
    return this.connection.sendRequest<T>(`textDocument/${method}`, {
      textDocument: { uri: this.uri(name) },
      ...params,
    });
  }

  graphs(name: string): Promise<GraphsResult> {
    return this.connection.sendRequest(GRAPHS_REQUEST, { uri: this.uri(name) });
  }

  /** What has been published so far, with no request that would hurry the server. */
  shown(name: string): Diagnostic[] | undefined {
    return this.published.get(this.uri(name));
  }

  /** The diagnostics below `name`, after every change so far: the server publishes before it answers. */
  async diagnostics(name: string): Promise<Diagnostic[]> {
    await this.graphs(name);
    const below = [...this.published].filter(([uri]) => `${uri}/`.startsWith(`${this.uri(name)}/`));
    return below.flatMap(([, diagnostics]) => diagnostics);
  }
}
