// Where our panels and the user's code are in the window.
import * as vscode from "vscode";

function isPanel(tab: vscode.Tab | undefined): boolean {
  return tab?.input instanceof vscode.TabInputWebview && tab.input.viewType.includes("superstep.");
}

/** Our panels share a column, so that the code is not squeezed into a third of the window. */
export function sideColumn(): vscode.ViewColumn {
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isPanel))?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** The active editor or, while one of our panels is active, the one beside it. */
export function codeEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors, tabGroups } = vscode.window;
  if (!isPanel(tabGroups.activeTabGroup.activeTab)) return activeTextEditor;
  return visibleTextEditors.find(({ viewColumn }) => viewColumn);
}
