import * as vscode from "vscode";
import { describeError } from "../../common/errors";
import { printable } from "../../common/printable";
import { relaunchOfTest } from "../../debugger/replay/rerun";
import { runTest, type TestOptions } from "../../launch";
import { isPythonInUse, selectedInterpreter } from "../debug/python";
import type { Sessions } from "../debug/sessions";

type Mode = "run" | "debug" | "update";

/** A program's output is shown as text, so that it cannot steer the terminal of the results. */
function linesOf(text: string): string[] {
  return text ? text.trimEnd().split(/\r?\n/).map(printable) : [];
}

/** Runs recordings one after another, as `superstep test` does, since their programs may share a port or a file. */
export class TestRunner {
  constructor(
    private readonly dist: string,
    private readonly sessions: Sessions,
  ) {}

  async run(controller: vscode.TestController, request: vscode.TestRunRequest, mode: Mode): Promise<void> {
    const run = controller.createTestRun(request);
    const all = request.include ?? [...controller.items].map(([, item]) => item);
    const items = all.filter((item) => !request.exclude?.includes(item));
    const cancelled = new AbortController();
    run.token.onCancellationRequested(() => cancelled.abort());
    for (const item of items) run.enqueued(item);
    for (const item of items) {
      if (cancelled.signal.aborted) break;
      run.started(item);
      try {
        if (mode === "debug") await this.debug(run, item);
        else await this.verify(run, item, mode === "update", cancelled.signal);
      } catch (error) {
        run.errored(item, new vscode.TestMessage(describeError(error)));
      }
    }
    run.end();
  }

  private async verify(
    run: vscode.TestRun,
    item: vscode.TestItem,
    update: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const options = { ...(await this.optionsFor(item)), update, signal };
    const { status, message, notices, output, milliseconds } = await runTest(item.uri!.fsPath, options);
    const outcome = status === "updated" ? `The recording now holds the new run:\n${message}` : message;
    for (const line of [output, ...notices, outcome].flatMap(linesOf)) run.appendOutput(`${line}\r\n`, undefined, item);
    const details = new vscode.TestMessage(linesOf(message).join("\n"));
    if (signal.aborted) run.skipped(item);
    else if (status === "failed") run.failed(item, details, milliseconds);
    else if (status === "error") run.errored(item, details, milliseconds);
    else run.passed(item, milliseconds);
  }

  /** The user may change or stop the run, so it gets no verdict. */
  private async debug(run: vscode.TestRun, item: vscode.TestItem): Promise<void> {
    const relaunch = await relaunchOfTest(item.uri!.fsPath, await this.optionsFor(item));
    const folder = vscode.workspace.getWorkspaceFolder(item.uri!);
    const session = await this.sessions.start(folder, `Test: ${item.label}`, relaunch, { testRun: run });
    const control = this.sessions.controlOf(session);
    const cancellation = run.token.onCancellationRequested(() => session && vscode.debug.stopDebugging(session));
    if (control && control.status !== "ended") {
      await new Promise<void>((resolve) => control.onChange(() => control.status === "ended" && resolve()));
    }
    cancellation.dispose();
    run.skipped(item);
  }

  private async optionsFor({ uri }: vscode.TestItem): Promise<TestOptions> {
    const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
    return { dist: this.dist, folders, python: isPythonInUse() ? await selectedInterpreter(uri) : undefined };
  }
}
