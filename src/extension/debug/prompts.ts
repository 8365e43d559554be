// What a running graph asks of the user: an interrupt's answer, and the next turn.
import JSON5 from "json5";
import * as vscode from "vscode";
import type { CustomEvents } from "../../debugger/events";
import type { Json } from "../../runtime/protocol";
import { plainText } from "../plain-text";
import { askForJson } from "./invocation";
import { onEvent, request } from "./protocol";
import type { Sessions } from "./sessions";

function jsonOrText(text: string): Json {
  try {
    return JSON5.parse<Json>(text);
  } catch {
    return text;
  }
}

async function askForAnswer(title: string, payload?: string): Promise<Json | undefined> {
  const text = await vscode.window.showInputBox({
    title,
    prompt: payload && plainText(payload),
    placeHolder: "JSON, or plain text",
    ignoreFocusOut: true,
  });
  return text === undefined ? undefined : jsonOrText(text);
}

async function answerInterrupt(
  session: vscode.DebugSession,
  { threadId, node, payload }: CustomEvents["superstep/interrupt"],
): Promise<void> {
  const value = await askForAnswer(`Answer the interrupt in ${node}`, payload);
  if (value !== undefined) await request(session, "superstep/answer", { threadId, value });
}

async function answerLater(sessions: Sessions): Promise<void> {
  const control = sessions.controlOf(vscode.debug.activeDebugSession);
  if (!control?.stop?.answerable)
    return void vscode.window.showInformationMessage("No interrupt is waiting for an answer from the debugger.");
  const value = await askForAnswer("Answer the interrupt");
  if (value !== undefined) await control.answer(value);
}

async function offerTurn(session: vscode.DebugSession): Promise<void> {
  const previous = (session.configuration.input ?? {}) as Json;
  const answer = await askForJson(
    "Another turn on the same thread",
    "The next input, as JSON. Cancel to end the program.",
    previous,
  );
  await request(session, "superstep/turn", { input: answer?.value });
}

export function registerPrompts(sessions: Sessions): vscode.Disposable {
  return vscode.Disposable.from(
    onEvent("superstep/interrupt", answerInterrupt),
    onEvent("superstep/idle", offerTurn),
    vscode.commands.registerCommand("superstep.answerInterrupt", () => answerLater(sessions)),
  );
}
