import * as vscode from "vscode";
import { Checker } from "./checker";
import { registerDebugging } from "./debug";
import { registerGraphCommands } from "./graph-commands";
import { Inspector } from "./inspector";
import { registerMcpServers } from "./mcp";
import { registerSample } from "./sample";
import { registerUses } from "./uses";

let checker: Checker | undefined;

export function activate(context: vscode.ExtensionContext): void {
  checker = new Checker(context.asAbsolutePath("dist/server.js"));
  const inspector = new Inspector(context.extensionUri);
  context.subscriptions.push(
    inspector,
    registerGraphCommands(checker, inspector),
    registerDebugging(context, checker, inspector),
    registerSample(context),
    registerUses(checker),
    registerMcpServers(context),
    vscode.commands.registerCommand("superstep.showInspector", () => inspector.reveal()),
    vscode.commands.registerCommand("superstep.saveRecording", () => inspector.saveRecording()),
    vscode.commands.registerCommand("superstep.openManual", () =>
      vscode.commands.executeCommand(
        "markdown.showPreview",
        vscode.Uri.joinPath(context.extensionUri, "docs/editor.md"),
      ),
    ),
  );
}

export async function deactivate(): Promise<void> {
  await checker?.stop();
}
