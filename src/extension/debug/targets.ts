// Decides what to run for a graph when there is no launch.json, and remembers what the user chose.
import path from "node:path";
import * as vscode from "vscode";
import type { GraphPreview } from "../../analysis/ide/preview-model";
import { readsTerminal, RUNS_A_GRAPH, runsGraphIndirectly } from "../../launch/plan/source-clues";
import type { GraphReference } from "../../server/requests";
import { type Checker, LANGUAGES } from "../checker";
import { codeEditor } from "../code-editor";
import { openDocument, placeOf } from "../notebooks";
import { type Options, projectFolder, runChoices } from "./run-choices";

export interface Request {
  /** By default, the one at the cursor. */
  graph?: GraphReference;
  /** Let the user choose, even if the choice is obvious or remembered. */
  ask?: boolean;
}

export interface Target {
  file: vscode.Uri;
  options: Options;
}

/** VS Code saves edited files only once the session starts. */
function readOpenFile(file: string): string | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === file)?.getText();
}

export class Targets {
  constructor(
    private readonly checker: Checker,
    private readonly memory: vscode.Memento,
  ) {}

  /** Undefined if the user cancels, or has been told why there is no target. */
  async choose({ graph, ask }: Request = {}): Promise<Target | undefined> {
    const editor = codeEditor();
    const document = graph ? await openDocument(vscode.Uri.parse(graph.uri), graph.cell) : editor?.document;
    const file = document && placeOf(document).file;
    if (!document || file?.scheme !== "file" || !LANGUAGES.includes(document.languageId)) {
      void vscode.window.showErrorMessage(
        "Open a saved TypeScript, JavaScript or Python file that builds or runs a graph, then try again.",
      );
      return undefined;
    }
    graph ??= editor && (await this.checker.graphAtCursor(editor));
    if (graph && !graph.exportedAs) graph = (await this.exportedParent(file, graph)) ?? graph;
    const options = await this.chooseOptions(document, graph, ask);
    if (!options) return undefined;
    const cwd = options.cwd ?? projectFolder(file);
    const entry = options.program ?? (options.graph && file.fsPath);
    const needsKeyboard = entry && readsTerminal(entry, cwd, readOpenFile);
    return {
      file,
      options: { cwd, ...(needsKeyboard && { console: "integratedTerminal" }), ...options },
    };
  }

  private async chooseOptions(
    document: vscode.TextDocument,
    graph?: GraphReference,
    ask?: boolean,
  ): Promise<Options | undefined> {
    const { file: uri, cell } = placeOf(document);
    const key = `target:${uri.toString()}#${graph?.name ?? ""}`;
    const text = document.getText();
    const file: Options = { program: uri.fsPath };
    if (!ask) {
      const remembered = this.memory.get<Options>(key);
      if (remembered) return remembered;
      // A notebook is a program, unless it only builds the graph.
      if (cell && !graph) return file;
      if (graph ? await this.runsAGraph(document, graph) : RUNS_A_GRAPH.test(text)) return file;
    }
    const choices = runChoices(document, file, graph);
    const obvious = choices.find((choice) => choice.isObvious);
    if (obvious && !ask) return obvious.options();
    const choice = await vscode.window.showQuickPick(choices, {
      title: `How is ${graph ? `the graph ${graph.name}` : path.basename(document.fileName)} run?`,
      placeHolder: 'The choice is remembered. "Superstep: Debug Graph With…" changes it.',
      matchOnDescription: true,
    });
    const chosen = await choice?.options();
    if (chosen) await this.memory.update(key, chosen);
    return chosen;
  }

  /** The exported graph of the same file that has `graph` as a node. */
  private async exportedParent(file: vscode.Uri, graph: GraphReference): Promise<GraphReference | undefined> {
    const holds = ({ nodes }: GraphPreview): boolean =>
      nodes.some(({ subgraph }) => subgraph && (subgraph.name === graph.name || holds(subgraph)));
    for (const other of await this.checker.graphsIn(file)) {
      const preview = other.exportedAs && (await this.checker.preview(other));
      if (preview && holds(preview)) return other;
    }
    return undefined;
  }

  /** A subgraph that the file does not export is reached by running the graph around it. */
  private async runsAGraph(document: vscode.TextDocument, graph: GraphReference): Promise<boolean> {
    const graphs = [graph, ...(await this.checker.graphsIn(placeOf(document).file))];
    const text = document.getText();
    return graphs.some(({ invoked, exportedAs, name }) => invoked || runsGraphIndirectly(text, exportedAs ?? name));
  }
}
