// Commands about a graph as it is written, which run nothing.
import fs from "node:fs";
import * as vscode from "vscode";
import type { PreviewUnknown } from "../analysis/ide/preview-model";
import { lineName } from "../common/notebooks";
import {
  type GraphReference,
  type PreviewParams,
  type PreviewResult,
  SHOW_GRAPH_COMMAND,
  SHOW_UNKNOWN_COMMAND,
} from "../server/requests";
import { type Checker, OPEN_RULE_COMMAND } from "./checker";
import { codeEditor } from "./code-editor";
import type { Inspector } from "./inspector";
import { openDocument } from "./notebooks";

/** A graph in the source, followed as its lines shift and as its file or folder is renamed. */
class FollowedGraph {
  /** A file that is renamed outside the editor is seen only as one that has gone and another that has changed. */
  private changed: string[] = [];

  constructor(
    private readonly checker: Checker,
    private graph: PreviewParams,
  ) {}

  readonly onDidChange: vscode.Event<unknown> = (listener) =>
    vscode.Disposable.from(
      this.checker.onDidChangeGraphs(({ uris }) => {
        this.changed = uris;
        listener(undefined);
      }),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) {
          const [uri, old] = [vscode.Uri.parse(this.graph.uri).toString(), oldUri.toString()];
          if (`${uri}/`.startsWith(`${old}/`))
            this.graph = { ...this.graph, uri: newUri.toString() + uri.slice(old.length) };
        }
        listener(undefined);
      }),
    );

  async preview(): Promise<PreviewResult> {
    const preview = (await this.checker.preview(this.graph)) ?? (await this.previewMoved());
    if (preview) this.graph = { ...this.graph, cell: preview.place.cell, line: preview.place.line };
    return preview;
  }

  private async previewMoved(): Promise<PreviewResult> {
    if (fs.existsSync(vscode.Uri.parse(this.graph.uri).fsPath)) return null;
    for (const uri of this.changed) {
      const preview = await this.checker.preview({ ...this.graph, uri });
      if (preview?.name !== this.graph.name || preview.place.line !== this.graph.line) continue;
      this.graph = { ...this.graph, uri };
      return preview;
    }
    return null;
  }
}

async function showGraph(checker: Checker, inspector: Inspector, given?: GraphReference): Promise<void> {
  const editor = codeEditor();
  const graph = given ?? (editor && (await checker.graphAtCursor(editor)));
  if (!graph)
    return void vscode.window.showInformationMessage("Open a file that builds a graph or an agent, then try again.");
  const followed = new FollowedGraph(checker, graph);
  inspector.showGraph(graph.name, () => followed.preview(), followed.onDidChange);
}

async function showUnknown(unknowns: PreviewUnknown[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    unknowns.map(({ reason, place }) => ({
      label: lineName(vscode.workspace.asRelativePath(place.file), place),
      detail: reason,
      place,
    })),
    { title: "Superstep reports nothing that depends on these parts", matchOnDetail: true },
  );
  if (!chosen) return;
  const { file, cell, line, column, endLine, endColumn } = chosen.place;
  const selection = new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
  await vscode.window.showTextDocument(await openDocument(vscode.Uri.file(file), cell), { selection });
}

export function registerGraphCommands(checker: Checker, inspector: Inspector): vscode.Disposable {
  const { registerCommand, executeCommand } = vscode.commands;
  return vscode.Disposable.from(
    registerCommand(SHOW_GRAPH_COMMAND, (graph?: GraphReference) => showGraph(checker, inspector, graph)),
    registerCommand(SHOW_UNKNOWN_COMMAND, showUnknown),
    registerCommand(OPEN_RULE_COMMAND, (page: string) =>
      executeCommand("markdown.showPreviewToSide", vscode.Uri.file(page)),
    ),
  );
}
