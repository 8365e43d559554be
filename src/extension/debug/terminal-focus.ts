// Gives the keyboard to a program that runs in the terminal, whenever the debugger has no use for it.
import { setTimeout as sleep } from "node:timers/promises";
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { TERMINAL_TITLE } from "../../launch";
import { DEBUG_TYPE } from "./configuration";
import type { Sessions } from "./sessions";

/** Long enough for a quick superstep to reach its next stop, and too short for the user to start typing. */
const SETTLE_MILLISECONDS = 200;

/**
 * No API tells that a program reads its terminal. It may at its start, after Continue, and once a run that was stopped
 * is over. A run that never stopped takes no keyboard, so a server does not interrupt the user's typing.
 */
export function registerTerminalFocus(sessions: Sessions): vscode.Disposable {
  async function handOver(session: vscode.DebugSession): Promise<void> {
    await sleep(SETTLE_MILLISECONDS);
    const status = sessions.controlOf(session)?.status;
    const isAtLine =
      vscode.debug.activeStackItem instanceof vscode.DebugStackFrame &&
      vscode.debug.activeStackItem.session !== session;
    if ((status !== "starting" && status !== "running") || isAtLine) return;
    const ours = vscode.window.terminals.filter(({ name }) => name.startsWith(TERMINAL_TITLE));
    (ours.find((terminal) => terminal === vscode.window.activeTerminal) ?? ours.at(-1))?.show();
  }

  return vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
    createDebugAdapterTracker(session) {
      if (session.configuration.console !== "integratedTerminal") return undefined;
      const stopped = new Set<number | undefined>();
      return {
        onDidSendMessage({ command, event, body }: DebugProtocol.Response & DebugProtocol.Event): void {
          const { threadId, reason } = (body ?? {}) as Partial<DebugProtocol.ThreadEvent["body"]>;
          if (event === "stopped") stopped.add(threadId);
          const isOver = event === "thread" && reason === "exited" && stopped.delete(threadId);
          if (isOver || event === "process" || command === "continue") void handOver(session);
        },
      };
    },
  });
}
