// Replay with Edits: runs the program again with today's code and the earlier answers.
import * as vscode from "vscode";
import { refusals } from "../../debugger/errors";
import type { ChangedAnswer } from "../../debugger/replay/rerun";
import type { Recording, Step } from "../../recording";
import type { Inspector } from "../inspector";
import { plainText } from "../plain-text";
import { onEvent } from "./protocol";
import type { Sessions } from "./sessions";

const COMMAND = "superstep.replayWithEdits";
const SOURCE_FILES = "**/*.{py,ipynb,js,jsx,mjs,cjs,ts,tsx,mts,cts}";
/** Folders that hold libraries or a tool's own files, which change without the user's doing. */
const NOT_EDITED = /(^|[\\/])(node_modules|(site|dist)-packages|\.[^\\/]+)[\\/]/;

/** From the inspector. A menu passes something else, which has none of these. */
interface Request {
  recording?: Recording;
  step?: Step;
  override?: ChangedAnswer;
}

export function registerReplay(sessions: Sessions, inspector: Inspector): vscode.Disposable {
  let isStarting = false;

  async function replay({ recording, step, override }: Request): Promise<void> {
    await vscode.workspace.saveAll();
    // The inspector asks about the session that it shows, and the toolbar about the active one.
    const followed = (recording ? undefined : sessions.find(vscode.debug.activeDebugSession)) ?? sessions.followed;
    if (!followed || (recording && recording !== followed.control.recording)) throw refusals.nothingToReplay();
    const { session, control } = followed;
    // While a run is stopped, the debugger and the inspector show the same step.
    const relaunch = control.planReplay(
      step ?? (control.stop || control !== sessions.followed?.control ? undefined : inspector.stepInView),
      override,
    );
    if (control.status === "ended") await sessions.start(session.workspaceFolder, session.name, relaunch);
    else await control.restart(relaunch.configuration, relaunch.rerun);
  }

  const watcher = vscode.workspace.createFileSystemWatcher(SOURCE_FILES, false, false, true);
  function touch(file: vscode.Uri): void {
    if (NOT_EDITED.test(vscode.workspace.asRelativePath(file, false))) return;
    for (const control of sessions.controls) control.touchedFiles.add(file.fsPath);
  }

  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(touch),
    // Many tools save by replacing the file.
    watcher.onDidCreate(touch),
    vscode.commands.registerCommand(COMMAND, async (request?: Request) => {
      // A second click would start a second program.
      if (isStarting) return;
      isStarting = true;
      await replay(request ?? {}).finally(() => (isStarting = false));
    }),
    onEvent("superstep/oldCode", async (_, { message }) => {
      if (await vscode.window.showWarningMessage(plainText(message), "Replay with Edits"))
        await vscode.commands.executeCommand(COMMAND);
    }),
  );
}
