import * as vscode from "vscode";
import { placeOf } from "./notebooks";

/** The active editor or, while a panel such as the inspector is active, the one beside it. */
export function codeEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return (
    activeTextEditor ?? visibleTextEditors.find(({ viewColumn, document }) => viewColumn ?? placeOf(document).cell)
  );
}
