import * as vscode from "vscode";
import { READING, showSaved } from "../../inspector/host/saved";
import { readInto } from "../../recording/file/reader";
import { runEditor } from "./actions";
import { serve } from "./webview";

/** Opens `*.superstep` files in the inspector. */
export function registerRecordingEditor(extensionUri: vscode.Uri): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor({ uri }, panel) {
      void showSaved(serve(panel, extensionUri, READING), runEditor, (recording, afterChunk) =>
        readInto(recording, uri.fsPath, afterChunk),
      );
    },
  };
  return vscode.window.registerCustomEditorProvider("superstep.recording", provider, {
    webviewOptions: { retainContextWhenHidden: true },
  });
}
