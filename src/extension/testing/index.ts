// Recordings in the Test Explorer. A test starts the program that its file names, so it needs a trusted workspace.
import path from "node:path";
import * as vscode from "vscode";
import { FILE_EXTENSION } from "../../recording/file/format";
import type { Sessions } from "../debug/sessions";
import { TestRunner } from "./runner";

const RECORDINGS = `**/*${FILE_EXTENSION}`;
const LIBRARIES = "**/{node_modules,site-packages,.*}/**";
const LIBRARY_PATH = /(^|\/)(node_modules|site-packages|\.[^/]+)\//;

export function registerTesting(dist: string, sessions: Sessions): vscode.Disposable {
  let controller: vscode.TestController | undefined;

  function add(file: vscode.Uri): void {
    const place = vscode.workspace.asRelativePath(file, false);
    if (!vscode.workspace.isTrusted || LIBRARY_PATH.test(place)) return;
    // Made with the first recording, since it adds the Testing view to the activity bar.
    controller ??= createController(new TestRunner(dist, sessions), discover);
    const item = controller.createTestItem(file.toString(), path.basename(place, FILE_EXTENSION), file);
    const shown = vscode.workspace.asRelativePath(file);
    item.description = shown.includes("/") ? path.posix.dirname(shown) : undefined;
    item.sortText = shown;
    controller.items.add(item);
  }

  async function discover(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    const files = await vscode.workspace.findFiles(RECORDINGS, LIBRARIES);
    const found = new Set(files.map(String));
    controller?.items.forEach(({ id }, items) => found.has(id) || items.delete(id));
    for (const file of files) if (!controller?.items.get(file.toString())) add(file);
  }

  function remove(deleted: vscode.Uri): void {
    controller?.items.forEach(({ id }, items) => `${id}/`.startsWith(`${deleted.toString()}/`) && items.delete(id));
  }

  const recordings = vscode.workspace.createFileSystemWatcher(RECORDINGS, false, true, true);
  // A folder's deletion is reported for the folder alone.
  const deletions = vscode.workspace.createFileSystemWatcher("**", true, true, false);
  void discover();
  return vscode.Disposable.from(
    recordings,
    deletions,
    recordings.onDidCreate(add),
    deletions.onDidDelete(remove),
    vscode.workspace.onDidRenameFiles(discover),
    vscode.workspace.onDidGrantWorkspaceTrust(discover),
    vscode.workspace.onDidChangeWorkspaceFolders(discover),
    { dispose: () => controller?.dispose() },
  );
}

function createController(runner: TestRunner, discover: () => Promise<void>): vscode.TestController {
  const controller = vscode.tests.createTestController("superstep", "Superstep Recordings");
  const { Run, Debug } = vscode.TestRunProfileKind;
  const profiles = [
    ["Run", Run, "run"],
    ["Debug", Debug, "debug"],
    ["Accept Differences", Run, "update"],
  ] as const;
  for (const [label, kind, mode] of profiles) {
    const run = (request: vscode.TestRunRequest): Promise<void> => runner.run(controller, request, mode);
    controller.createRunProfile(label, kind, run, mode !== "update");
  }
  controller.refreshHandler = discover;
  return controller;
}
