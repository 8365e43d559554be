import path from "node:path";
import * as vscode from "vscode";
import { isFile } from "../../launch/files";

const PYTHON_EXTENSION = "ms-python.python";

/** The part of the Python extension's API that names the interpreter. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

/** The interpreter selected in the Python extension, where that is installed. */
export async function selectedInterpreter(folder?: vscode.Uri): Promise<string | undefined> {
  const python = await vscode.extensions.getExtension<PythonApi>(PYTHON_EXTENSION)?.activate();
  const environment = await python?.environments.resolveEnvironment(
    python.environments.getActiveEnvironmentPath(folder),
  );
  return environment?.executable.uri?.fsPath;
}

/** The Python extension starts only in a workspace that has Python in it. */
export function isPythonInUse(): boolean {
  return vscode.extensions.getExtension(PYTHON_EXTENSION)?.isActive ?? false;
}

/** The env file that the Python Debugger would give a program, if it exists. */
export function workspaceEnvFile({ uri }: vscode.WorkspaceFolder): string | undefined {
  const setting = vscode.workspace.getConfiguration("python", uri).get<string>("envFile") ?? ".env";
  const file = path.resolve(
    uri.fsPath,
    setting.replace(/\$\{workspace(?:Folder|Root)\}/g, () => uri.fsPath),
  );
  return isFile(file) ? file : undefined;
}
