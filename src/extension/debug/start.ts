// The commands that start a debug session.
import * as vscode from "vscode";
import { configurationFor } from "./configuration";
import type { Request, Targets } from "./targets";

async function start(file: vscode.Uri, configuration: vscode.DebugConfiguration): Promise<void> {
  await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), configuration);
}

export async function debugGraph(targets: Targets, request: Request): Promise<void> {
  const target = await targets.choose(request);
  if (target) await start(target.file, configurationFor(target.options));
}

export async function debugRecording(given?: vscode.Uri): Promise<void> {
  const file = given ?? (await vscode.window.showOpenDialog({ filters: { Recordings: ["superstep"] } }))?.[0];
  if (file) await start(file, configurationFor({ recording: file.fsPath }, "Recording"));
}
