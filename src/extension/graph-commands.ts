// Commands about a graph as it is written, which run nothing.
import * as vscode from "vscode";
import type { PreviewUnknown } from "../analysis/ide/preview-model";
import { type GraphReference, SHOW_GRAPH_COMMAND, SHOW_UNKNOWN_COMMAND } from "../server/requests";
import { type Checker, OPEN_RULE_COMMAND } from "./checker";
import { codeEditor } from "./code-editor";
import type { Inspector } from "./inspector";

async function showGraph(checker: Checker, inspector: Inspector, given?: GraphReference): Promise<void> {
  const editor = codeEditor();
  const graph = given ?? (editor && (await checker.graphAtCursor(editor)));
  if (!graph) return void vscode.window.showInformationMessage("Open a file that builds a StateGraph, then try again.");
  inspector.showGraph(graph.name, () => checker.preview(graph), checker.onDidChangeGraphs);
}

async function showUnknown(unknowns: PreviewUnknown[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    unknowns.map(({ reason, place }) => ({
      label: `${vscode.workspace.asRelativePath(place.file)}:${place.line}`,
      detail: reason,
      place,
    })),
    { title: "Superstep reports nothing that depends on these parts", matchOnDetail: true },
  );
  if (!chosen) return;
  const { file, line, column, endLine, endColumn } = chosen.place;
  const selection = new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection });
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
