// The adapter's custom events and requests, with their types.
import * as vscode from "vscode";
import type { CustomEvents, CustomRequests } from "../../debugger/events";
import { plainText } from "../plain-text";
import { DEBUG_TYPE } from "./configuration";

export function onEvent<Name extends keyof CustomEvents>(
  name: Name,
  listener: (session: vscode.DebugSession, body: CustomEvents[Name]) => Promise<void>,
): vscode.Disposable {
  return vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
    if (session.type !== DEBUG_TYPE || event !== name) return;
    listener(session, body as CustomEvents[Name]).catch((error: Error) =>
      vscode.window.showErrorMessage(plainText(error.message)),
    );
  });
}

export async function request<Name extends keyof CustomRequests>(
  session: vscode.DebugSession,
  name: Name,
  args: CustomRequests[Name]["arguments"],
): Promise<void> {
  await session.customRequest(name, args);
}
