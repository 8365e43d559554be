import * as vscode from "vscode";
import { messageOf } from "../../debugger/errors";
import { notice, type Subject } from "../../inspector/host/host";
import { RunSubject } from "../../inspector/host/run";
import { readRecording } from "../../recording/file/reader";
import { runEditor } from "./actions";
import { serve } from "./webview";

/** Opens `*.superstep` files in the inspector. */
export function registerRecordingEditor(extensionUri: vscode.Uri): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor({ uri }, panel) {
      // The page loads while the file is read.
      const host = serve(panel, extensionUri, notice("info", "Reading the recording…"));
      void read(uri).then((subject) => host.show(subject));
    },
  };
  return vscode.window.registerCustomEditorProvider("superstep.recording", provider, {
    webviewOptions: { retainContextWhenHidden: true },
  });
}

async function read(uri: vscode.Uri): Promise<Subject> {
  try {
    return new RunSubject(await readRecording(uri.fsPath), runEditor);
  } catch (error) {
    const advice = "To make a recording, debug a graph and choose Save in the inspector.";
    return notice("error", "This recording cannot be opened", messageOf(error), advice);
  }
}
