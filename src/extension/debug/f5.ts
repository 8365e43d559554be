// With no launch.json, F5 would first ask which debugger to use. In a file that holds a graph the answer is clear.
import * as vscode from "vscode";
import type { Checker } from "../checker";
import { codeEditor } from "../code-editor";
import { placeOf } from "../notebooks";

async function ownsF5(checker: Checker, file?: vscode.Uri): Promise<boolean> {
  if (!file || !vscode.workspace.getConfiguration("superstep", file).get("debug.takeF5")) return false;
  const configurations = vscode.workspace.getConfiguration("launch", file).get<unknown[]>("configurations", []);
  return configurations.length === 0 && (await checker.graphsIn(file)).length > 0;
}

/** Keeps the context key of the F5 binding up to date. */
export function trackF5(checker: Checker): vscode.Disposable {
  async function update(): Promise<void> {
    const editor = codeEditor();
    const owns = await ownsF5(checker, editor && placeOf(editor.document).file);
    if (editor === codeEditor()) await vscode.commands.executeCommand("setContext", "superstep.ownsF5", owns);
  }
  void update();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeConfiguration(update),
    checker.onDidChangeGraphs(update),
  );
}
