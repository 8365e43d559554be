import * as vscode from "vscode";
import type { UsesResult } from "../server/requests";
import type { Checker } from "./checker";

const TITLES: Record<UsesResult[number]["role"], string> = {
  declaration: "Declared",
  write: "Written",
  read: "Read",
  use: "Used",
};

/** The References view has no way to tell a read from a write. */
export function registerUses(checker: Checker): vscode.Disposable {
  return vscode.commands.registerCommand("superstep.findReadsAndWrites", async () => {
    const editor = vscode.window.activeTextEditor;
    const uses = editor ? await checker.usesAt(editor) : [];
    if (!uses.length) return void vscode.window.showInformationMessage("The cursor is not on a state key or a node.");
    const items: (vscode.QuickPickItem & { location?: vscode.Location })[] = [];
    for (const [role, title] of Object.entries(TITLES)) {
      const own = uses.filter((use) => use.role === role);
      if (own.length) items.push({ label: title, kind: vscode.QuickPickItemKind.Separator });
      for (const { location } of own) {
        const { line } = location.range.start;
        const label = (await vscode.workspace.openTextDocument(location.uri)).lineAt(line).text.trim();
        const detail = `${vscode.workspace.asRelativePath(location.uri.fsPath)}:${line + 1}`;
        // A backslash keeps `$(name)` from becoming an icon.
        items.push({ label: label.replaceAll("$(", "\\$("), detail, location });
      }
    }
    const picked = await vscode.window.showQuickPick(items, { title: "Reads and Writes", matchOnDetail: true });
    if (picked?.location)
      await vscode.window.showTextDocument(picked.location.uri, { selection: picked.location.range });
  });
}
