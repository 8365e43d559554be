import * as vscode from "vscode";
import { READING, showSaved } from "../../inspector/host/saved";
import { readInto } from "../../recording/file/reader";
import { runEditor } from "./actions";
import { serve } from "./webview";

/** A running program keeps appending to its recording, so the file is read again only after a second with no write. */
const QUIET_MILLISECONDS = 1000;

function resolveCustomEditor(extensionUri: vscode.Uri, file: vscode.Uri, panel: vscode.WebviewPanel): void {
  const host = serve(panel, extensionUri, READING);
  const read = () =>
    showSaved(host, runEditor, (recording, afterChunk) => readInto(recording, file.fsPath, afterChunk));
  let reading = read();
  let timer: NodeJS.Timeout | undefined;
  function readAgain(changed: vscode.Uri): void {
    if (changed.fsPath !== file.fsPath) return;
    clearTimeout(timer);
    timer = setTimeout(() => void (reading = reading.then(read)), QUIET_MILLISECONDS);
  }
  const folder = vscode.Uri.joinPath(file, "..");
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*"));
  watcher.onDidChange(readAgain);
  watcher.onDidCreate(readAgain);
  panel.onDidDispose(() => {
    clearTimeout(timer);
    watcher.dispose();
  });
}

/** Opens `*.superstep` files in the inspector, and follows one that is recorded again. */
export function registerRecordingEditor(extensionUri: vscode.Uri): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor: ({ uri }, panel) => resolveCustomEditor(extensionUri, uri, panel),
  };
  return vscode.window.registerCustomEditorProvider("superstep.recording", provider, {
    webviewOptions: { retainContextWhenHidden: true },
  });
}
