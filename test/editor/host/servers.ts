// Development servers bundle or compile the graph, run it in a descendant process, and reload it.
import assert from "node:assert/strict";
import * as vscode from "vscode";
import { type FrameworkName, makeServerProject } from "../../support/frameworks";
import { eventually } from "./support";
import { Watcher } from "./watcher";

// Too slow for every run.
const suite = process.env.SUPERSTEP_SLOW_TESTS ? describe : describe.skip;

suite("Development servers", () => {
  for (const name of ["next", "nest", "langgraphjs"] satisfies FrameworkName[]) {
    it(`${name} stops at a superstep and at a line, also after a reload`, async () => {
      const project = await makeServerProject(name);
      const watcher = new Watcher();
      const breakpoints = [
        new vscode.FunctionBreakpoint("greet"),
        new vscode.SourceBreakpoint(
          new vscode.Location(vscode.Uri.file(project.graphFile), new vscode.Position(project.lines.inside - 1, 0)),
        ),
      ];
      async function stopTwice(word: string): Promise<void> {
        vscode.debug.addBreakpoints(breakpoints);
        await watcher.breakpointsAre(2);
        const log = project.invoke("start");
        const atSuperstep = await watcher.nextStop();
        assert.equal(await atSuperstep.evaluate("log[0]"), '"start"');
        await atSuperstep.step("continue");
        const atLine = await watcher.nextStop();
        assert.equal((await atLine.frame()).line, project.lines.inside);
        assert.equal(await atLine.evaluate("word"), `'${word}'`);
        vscode.debug.removeBreakpoints(breakpoints);
        await watcher.breakpointsAre(0);
        await atLine.step("continue");
        assert.deepEqual(await log, ["start", word]);
      }
      try {
        const configuration = {
          type: "superstep",
          request: "launch",
          name,
          stopOnEntry: false,
          ...project.configuration,
        };
        await vscode.debug.startDebugging(vscode.workspace.workspaceFolders![0], configuration);
        await project.invoke("ready");
        await stopTwice("hello");
        project.edit("again");
        await eventually("the reload", async () => (await project.invoke("ready")).includes("again"));
        await stopTwice("again");
      } finally {
        await watcher.dispose();
        project.remove();
      }
    }).timeout(400_000);
  }
});
