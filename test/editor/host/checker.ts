import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { eventually, fileUri, findings, open, positionOf, ruleOf, write } from "./support";

const { executeCommand } = vscode.commands;

describe("the checker", () => {
  before(() => open("customer-service/faulty.ts"));
  after(() => executeCommand("workbench.action.closeAllEditors"));

  it("reports a file that is not open", async () => {
    const [finding] = await eventually("a finding", () => {
      const found = findings(fileUri("reducers/faulty.ts"));
      return found.length > 0 && found;
    });
    assert.equal(ruleOf(finding!), "missing-reducer");
    assert.match(finding!.message, /`corner` and `outlet` both write `requests` in superstep 1/);
    assert.deepEqual(findings(fileUri("reducers/mended.ts")), []);
  });

  it("leaves out what a baseline accepts, as soon as the file is written", async () => {
    const faulty = fileUri("reducers/faulty.ts");
    await eventually("a finding", () => findings(faulty).length > 0);
    const cli = path.join(vscode.extensions.getExtension("superstep.superstep")!.extensionPath, "dist/cli.js");
    await promisify(execFile)(process.execPath, [cli, "check", "--update-baseline"], {
      cwd: fileUri("reducers").fsPath,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
    });
    await eventually("the finding to go", () => findings(faulty).length === 0);
    await vscode.workspace.fs.delete(fileUri("reducers/superstep-baseline.json"));
    await eventually("the finding to return", () => findings(faulty).length > 0);
  });

  it("offers its tools to the editor's agent", async () => {
    const settings = vscode.workspace.getConfiguration("chat");
    const before = settings.inspect("disableAIFeatures")?.globalValue;
    await settings.update("disableAIFeatures", false, true);
    try {
      const names = await eventually("the tools", async () => {
        await executeCommand("workbench.mcp.startServer", "*", { waitForLiveTools: true });
        const tools = vscode.lm.tools.filter(({ name }) => name.includes("superstep"));
        return tools.length > 0 && tools.map(({ name }) => name.split("_").at(-1));
      });
      assert.deepEqual(names.sort(), ["check", "diff", "explain", "graph", "show"]);
    } finally {
      await settings.update("disableAIFeatures", before, true);
    }
  });

  it("follows unsaved edits to a schema in another file", async () => {
    await write(
      "split/state.ts",
      `import { Annotation } from "@langchain/langgraph";
export const State = Annotation.Root({ total: Annotation<number>() });`,
    );
    const graph = await write(
      "split/graph.ts",
      `import { START, StateGraph } from "@langchain/langgraph";
import { State } from "./state.js";
export const graph = new StateGraph(State).addNode("a", () => ({ total: 1 })).addNode("b", () => ({ total: 2 }))
  .addEdge(START, "a").addEdge(START, "b").compile();`,
    );
    await open("split/graph.ts");
    await eventually("the clash", () => findings(graph).some((finding) => ruleOf(finding) === "missing-reducer"));

    const state = await open("split/state.ts");
    const edit = new vscode.WorkspaceEdit();
    edit.insert(state.uri, positionOf(state, ") });"), "{ reducer: (a, b) => a + b }");
    await vscode.workspace.applyEdit(edit);
    await eventually("the clash to clear", () => findings(graph).length === 0);
    await state.save();
  });

  it("offers CodeLenses, hovers and definitions", async () => {
    const document = await open("customer-service/faulty.ts");
    const lenses = await eventually("lenses", async () => {
      const found = await executeCommand<vscode.CodeLens[]>("vscode.executeCodeLensProvider", document.uri);
      return found.length > 0 && found;
    });
    assert.deepEqual(
      lenses.map(({ command }) => command?.command),
      ["superstep.debugGraph", "superstep.showGraph"],
    );

    const hovers = await executeCommand<vscode.Hover[]>(
      "vscode.executeHoverProvider",
      document.uri,
      positionOf(document, "log: Annotation"),
    );
    const text = hovers
      .flatMap(({ contents }) => contents.map((part) => (part as vscode.MarkdownString).value))
      .join("\n");
    assert.match(text, /classify[^]*refund/);

    const use = positionOf(document, `"classify", "general")`).translate(0, 14);
    const definitions = await executeCommand<(vscode.Location | vscode.LocationLink)[]>(
      "vscode.executeDefinitionProvider",
      document.uri,
      use,
    );
    const lines = definitions.map(
      (found) => document.lineAt(("range" in found ? found.range : found.targetRange).start.line).text,
    );
    assert.ok(
      lines.some((line) => /addNode\("general"|function general/.test(line)),
      lines.join("\n"),
    );
  });

  it("opens a rule's page from its diagnostic", async () => {
    const finding = await eventually("a finding", () => findings(fileUri("reducers/faulty.ts"))[0]);
    const { target } = finding.code as { target: vscode.Uri };
    await executeCommand(target.path, ...JSON.parse(decodeURIComponent(target.query)));
    const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await eventually("the page", () => tabs().some(({ label }) => label === "Preview missing-reducer.md"));
  });
});
