import * as vscode from "vscode";
import { DEBUG_GRAPH_COMMAND, type GraphReference } from "../../server/requests";
import type { Checker } from "../checker";
import type { Inspector } from "../inspector";
import { registerTesting } from "../testing";
import { ConfigurationProvider, DEBUG_TYPE, listConfigurations } from "./configuration";
import { trackF5 } from "./f5";
import { registerLineDebugging } from "./line-debugger";
import { registerPrompts } from "./prompts";
import { registerReplay } from "./replay";
import { Sessions } from "./sessions";
import { debugGraph, debugRecording } from "./start";
import { openStoredThread } from "./stored-thread";
import { Targets } from "./targets";
import { registerTerminalFocus } from "./terminal-focus";

export function registerDebugging(
  context: vscode.ExtensionContext,
  checker: Checker,
  inspector: Inspector,
): vscode.Disposable {
  const { commands, debug } = vscode;
  const targets = new Targets(checker, context.workspaceState);
  const sessions = new Sessions(context.asAbsolutePath("dist"), inspector);
  return vscode.Disposable.from(
    sessions,
    debug.registerDebugConfigurationProvider(
      DEBUG_TYPE,
      new ConfigurationProvider(checker, targets, context.workspaceState, context.asAbsolutePath("dist")),
    ),
    debug.registerDebugConfigurationProvider(
      DEBUG_TYPE,
      { provideDebugConfigurations: listConfigurations },
      vscode.DebugConfigurationProviderTriggerKind.Dynamic,
    ),
    commands.registerCommand(DEBUG_GRAPH_COMMAND, (graph?: GraphReference) => debugGraph(targets, { graph })),
    commands.registerCommand("superstep.debugGraphWith", () => debugGraph(targets, { ask: true })),
    commands.registerCommand("superstep.debugRecording", debugRecording),
    commands.registerCommand("superstep.openStoredThread", (file?: vscode.Uri) => openStoredThread(checker, file)),
    registerLineDebugging(),
    registerPrompts(sessions),
    registerReplay(sessions, inspector),
    registerTesting(context.asAbsolutePath("dist"), sessions),
    registerTerminalFocus(sessions),
    trackF5(checker),
  );
}
