import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

export function fileUri(name: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0]!.uri, name);
}

export async function write(name: string, text: string): Promise<vscode.Uri> {
  await vscode.workspace.fs.writeFile(fileUri(name), Buffer.from(text));
  return fileUri(name);
}

export async function open(name: string): Promise<vscode.TextDocument> {
  return (await vscode.window.showTextDocument(fileUri(name), { viewColumn: vscode.ViewColumn.One })).document;
}

export function positionOf(document: vscode.TextDocument, text: string): vscode.Position {
  return document.positionAt(document.getText().indexOf(text));
}

/** Polls until `look` gives something. */
export async function eventually<T>(
  what: string,
  look: () => T | Thenable<T>,
): Promise<NonNullable<Exclude<T, false>>> {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(50)) {
    const seen = await look();
    if (seen) return seen as NonNullable<Exclude<T, false>>;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

export function findings(file: vscode.Uri): vscode.Diagnostic[] {
  return vscode.languages.getDiagnostics(file).filter(({ source }) => source?.toLowerCase() === "superstep");
}

export function ruleOf({ code }: vscode.Diagnostic): string {
  return String(typeof code === "object" ? code.value : code);
}
