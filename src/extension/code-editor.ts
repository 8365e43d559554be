import * as vscode from "vscode";

/** The active editor or, while a panel such as the inspector is active, the one beside it. */
export function codeEditor(): vscode.TextEditor | undefined {
  return vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors.find(({ viewColumn }) => viewColumn);
}
