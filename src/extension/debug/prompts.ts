// What a running graph asks of the user: an interrupt's answer, and the next turn.
import * as vscode from "vscode";
import type { SessionControl } from "../../debugger/control";
import { parseAnswer } from "../../inspector/host/answers";
import type { Json } from "../../runtime/protocol";
import { plainText } from "../plain-text";
import { askForJson, refusalOf } from "./invocation";
import { onEvent, request } from "./protocol";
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

async function answerInterrupt(control: SessionControl, title: string, payload?: string): Promise<Json | undefined> {
  const options = {
    title,
    prompt: payload && plainText(payload),
    placeHolder: "JSON, or plain text",
    ignoreFocusOut: true,
    validateInput: (text: string) => refusalOf(parseAnswer, text),
  };
  const text = await askWhile(
    control,
    () => control.stop?.answerable,
    (over) => vscode.window.showInputBox(options, over),
  );
  return text === undefined ? undefined : parseAnswer(text);
}

async function offerTurn(session: vscode.DebugSession, control: SessionControl): Promise<void> {
  const isIdle = (): boolean => control.status === "idle";
  const question = {
    title: "Another turn on the same thread",
    prompt: "The next input, as JSON. Cancel to end the program.",
    start: (session.configuration.input ?? {}) as Json,
  };
  const answer = await askWhile(control, isIdle, (over) => askForJson({ ...question, over }));
  if (isIdle()) await request(session, "superstep/turn", { input: answer?.value });
}

export function registerPrompts(sessions: Sessions): vscode.Disposable {
  return vscode.Disposable.from(
    onEvent("superstep/interrupt", async (session, { threadId, node, payload }) => {
      const control = sessions.controlOf(session);
      const value = control && (await answerInterrupt(control, `Answer the interrupt in ${node}`, payload));
      if (value !== undefined) await request(session, "superstep/answer", { threadId, value });
    }),
    onEvent("superstep/idle", async (session) => {
      const control = sessions.controlOf(session);
      if (control) await offerTurn(session, control);
    }),
    vscode.commands.registerCommand("superstep.answerInterrupt", async () => {
      const control = sessions.controlOf(vscode.debug.activeDebugSession);
      if (!control?.stop?.answerable)
        return void vscode.window.showInformationMessage("No interrupt is waiting for an answer from the debugger.");
      const value = await answerInterrupt(control, "Answer the interrupt");
      if (value !== undefined) await control.answer(value);
    }),
  );
}
