// What a running graph asks of the user: an interrupt's answer, and the next turn.
import * as vscode from "vscode";
import type { NextTurn, SessionControl } from "../../debugger/control";
import { parseAnswer } from "../../debugger/editing/literals";
import { parseTurn } from "../../debugger/turns";
import { plainText } from "../plain-text";
import { validate } from "./invocation";
import { onEvent } from "./protocol";
import type { Sessions } from "./sessions";

/** Closes the prompt once its question is over, as when it is answered in the inspector or the program is stopped. */
async function askWhile<T>(
  control: SessionControl,
  isOpen: () => unknown,
  ask: (over: vscode.CancellationToken) => Thenable<T>,
): Promise<T> {
  const question = new vscode.CancellationTokenSource();
  const stopListening = control.onChange(() => isOpen() || question.cancel());
  try {
    return await ask(question.token);
  } finally {
    stopListening();
  }
}

async function answerInterrupt(
  control: SessionControl,
  stopId: number,
  title: string,
  payload?: string,
): Promise<void> {
  const question = payload && plainText(payload);
  const options: vscode.InputBoxOptions = {
    title,
    prompt: question,
    placeHolder: "JSON, or plain text",
    ignoreFocusOut: true,
    validateInput(text) {
      if (!text) return undefined;
      // This message takes the place of the prompt, so it repeats the question.
      const { message, severity } = validate(parseAnswer, text);
      return { message: question ? `${message} The question: ${question}` : message, severity };
    },
  };
  const isOpen = (): boolean => control.isWaitingAt(stopId);
  let text: string | undefined = "";
  // An Enter that was meant for the prompt before finds this one empty, and must not answer it.
  while (text === "" && isOpen())
    text = await askWhile(control, isOpen, (over) => vscode.window.showInputBox(options, over));
  if (text) await control.answer(stopId, parseAnswer(text));
}

/** Opened only on request: a box that opens by itself covers the debug toolbar. Closing it changes nothing. */
async function askForTurn(control: SessionControl, { takesText, template }: NextTurn): Promise<void> {
  const options: vscode.InputBoxOptions = {
    title: "Another turn on the same thread",
    prompt: takesText ? "A message, or the whole input as JSON." : "The next input, as JSON.",
    value: takesText ? "" : template,
    validateInput: (text) => (text ? validate((typed) => parseTurn(control.recording, typed), text) : undefined),
  };
  const text = await askWhile(
    control,
    () => control.nextTurn,
    (over) => vscode.window.showInputBox(options, over),
  );
  if (text) control.sendTurn(text);
}

export function registerPrompts(sessions: Sessions): vscode.Disposable {
  return vscode.Disposable.from(
    onEvent("superstep/interrupt", async (session, { stopId, node, payload }) => {
      const control = sessions.controlOf(session);
      if (control) await answerInterrupt(control, stopId, `Answer the interrupt in ${node}`, payload);
    }),
    vscode.commands.registerCommand("superstep.nextTurn", async () => {
      const control = sessions.controlOf(vscode.debug.activeDebugSession);
      if (control?.nextTurn) await askForTurn(control, control.nextTurn);
      else void vscode.window.showInformationMessage("No graph is waiting for another turn.");
    }),
    vscode.commands.registerCommand("superstep.answerInterrupt", async () => {
      const control = sessions.controlOf(vscode.debug.activeDebugSession);
      if (!control?.stop?.answerable)
        return void vscode.window.showInformationMessage("No interrupt is waiting for an answer from the debugger.");
      await answerInterrupt(control, control.stop.stopId!, "Answer the interrupt");
    }),
  );
}
