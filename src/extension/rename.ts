import * as vscode from "vscode";
import { LSPErrorCodes, type Middleware, ResponseError } from "vscode-languageclient/node";
import { plainText } from "./plain-text";

/** VS Code takes a refusal for "try the next provider", whose rename would change some uses and break the graph. */
export const provideRenameEdits: Middleware["provideRenameEdits"] = async (document, position, name, token, next) => {
  try {
    return await next(document, position, name, token);
  } catch (error) {
    if (!(error instanceof ResponseError) || error.code !== LSPErrorCodes.RequestFailed) throw error;
    // Without a button, a notification shows only its first line.
    void vscode.window.showErrorMessage(plainText(`Nothing was renamed. ${error.message}`), "Close");
    return new vscode.WorkspaceEdit();
  }
};
