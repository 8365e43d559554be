// Offers `superstep mcp` to VS Code's agent, with one server for each folder of the workspace.
import * as vscode from "vscode";
import { version } from "../../package.json";

/** As in `contributes.mcpServerDefinitionProviders`. */
const PROVIDER = "superstep";

/** What VS Code 1.101 added. The extension is typed against 1.100, where these are missing. */
interface McpApi {
  McpStdioServerDefinition: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => { cwd?: vscode.Uri };
  lm: { registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable };
}

export function registerMcpServers(context: vscode.ExtensionContext): vscode.Disposable {
  // In 1.100 the API was still a proposal, which a published extension may not call.
  if (vscode.version.startsWith("1.100.")) return vscode.Disposable.from();
  const api = vscode as unknown as McpApi;
  const folders = (): vscode.WorkspaceFolder[] =>
    (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  const definitionFor = ({ name, uri }: vscode.WorkspaceFolder): object => {
    const label = folders().length > 1 ? `Superstep (${name})` : "Superstep";
    const args = [context.asAbsolutePath("dist/cli.js"), "mcp"];
    // The editor's own Node, since a Python team may have no other.
    const server = new api.McpStdioServerDefinition(
      label,
      process.execPath,
      args,
      { ELECTRON_RUN_AS_NODE: "1" },
      version,
    );
    server.cwd = uri;
    return server;
  };
  const registered = api.lm.registerMcpServerDefinitionProvider?.(PROVIDER, {
    onDidChangeMcpServerDefinitions: vscode.workspace.onDidChangeWorkspaceFolders,
    provideMcpServerDefinitions: () => folders().map(definitionFor),
  });
  return registered ?? vscode.Disposable.from();
}
