import * as vscode from "vscode";

/** The part of the Python extension's API that names the interpreter. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

/** The interpreter selected in the Python extension, where that is installed. */
export async function selectedInterpreter(folder?: vscode.Uri): Promise<string | undefined> {
  const python = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
  const environment = await python?.environments.resolveEnvironment(
    python.environments.getActiveEnvironmentPath(folder),
  );
  return environment?.executable.uri?.fsPath;
}
