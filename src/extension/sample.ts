// The walkthrough's sample: a graph with one mistake, and a recording of it, so that nothing has to be installed.
import fs from "node:fs/promises";
import * as vscode from "vscode";
import { debugRecording } from "./debug/start";

const FOLDER = "examples/lists";
const SAMPLES = [
  { id: "python", label: "Python", file: "faulty.py" },
  { id: "typescript", label: "TypeScript", file: "faulty.ts" },
];

/** The walkthrough's links name a language. From the command palette, the user picks one. */
async function chooseFile(language: unknown): Promise<string | undefined> {
  const named = SAMPLES.find(({ id }) => id === language);
  return (named ?? (await vscode.window.showQuickPick(SAMPLES, { title: "Language of the sample" })))?.file;
}

/** Opens a copy, which the user may fix. A copy from an earlier visit is kept, with its edits. */
async function openSample(context: vscode.ExtensionContext, language: unknown): Promise<void> {
  const file = await chooseFile(language);
  if (!file) return;
  const copy = vscode.Uri.joinPath(context.globalStorageUri, "sample", file).fsPath;
  await fs.cp(context.asAbsolutePath(`${FOLDER}/${file}`), copy, { force: false });
  await vscode.window.showTextDocument(vscode.Uri.file(copy), { viewColumn: vscode.ViewColumn.Beside });
  await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
}

/** Steps through the original, since an edit of the copy would move the lines that the recording names. */
async function stepThroughSample(context: vscode.ExtensionContext, language: unknown): Promise<void> {
  const file = await chooseFile(language);
  if (file) await debugRecording(vscode.Uri.file(context.asAbsolutePath(`${FOLDER}/${file}.superstep`)));
}

export function registerSample(context: vscode.ExtensionContext): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand("superstep.openSample", (language) => openSample(context, language)),
    vscode.commands.registerCommand("superstep.stepThroughSample", (language) => stepThroughSample(context, language)),
  );
}
