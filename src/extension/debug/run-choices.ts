// The ways in which a file's graph could be run, as rows of a quick pick.
import fs from "node:fs";
import path from "node:path";
import { parse } from "jsonc-parser";
import { parseArgsStringToArgv } from "string-argv";
import * as vscode from "vscode";
import { isNotebook } from "../../common/notebooks";
import { findManifest, type LaunchOptions } from "../../launch";
import { findUp } from "../../launch/files";
import type { GraphReference } from "../../server/requests";
import { placeOf } from "../notebooks";

export type Options = Partial<LaunchOptions>;

export interface RunChoice extends vscode.QuickPickItem {
  /** This choice is made without asking the user. */
  isObvious?: boolean;
  options(): Options | undefined | Thenable<Options | undefined>;
}

const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn" };

/** The nearest package inside the workspace folder, since a monorepo's programs expect to start in their own. */
export function projectFolder(file: vscode.Uri): string {
  const here = path.dirname(file.fsPath);
  if (isNotebook(file.path)) return here;
  const top = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? here;
  const manifest = findUp(here, file.path.endsWith(".py") ? "pyproject.toml" : "package.json");
  return manifest?.startsWith(top + path.sep) ? path.dirname(manifest) : top;
}

function manifestGraphs(program: string, graph?: GraphReference): RunChoice[] {
  const manifest = findManifest(path.dirname(program));
  if (!manifest) return [];
  const cwd = path.dirname(manifest.file);
  return [...manifest.graphs].map(([id, { source, exported }]) => ({
    label: `$(type-hierarchy) Invoke ${id}`,
    description: "langgraph.json",
    isObvious: path.resolve(cwd, source) === program && (!graph?.exportedAs || graph.exportedAs === exported),
    options: () => ({ graph: id, cwd }),
  }));
}

function exportedGraph(program: string, name?: string): RunChoice {
  const ask = () =>
    vscode.window.showInputBox({
      title: "Export to invoke",
      prompt: "A graph, builder, agent or a function that makes one",
    });
  return {
    label: `$(symbol-variable) Invoke ${name ?? "an export…"}`,
    description: path.basename(program),
    isObvious: name !== undefined,
    async options() {
      const graph = name ?? (await ask());
      return graph ? { program, graph } : undefined;
    },
  };
}

function packageScripts(program: string): RunChoice[] {
  const manifest = findUp(path.dirname(program), "package.json");
  if (!manifest) return [];
  const cwd = path.dirname(manifest);
  const { scripts = {} } = (parse(fs.readFileSync(manifest, "utf8")) ?? {}) as { scripts?: Record<string, string> };
  const manager = Object.entries(LOCK_FILES).find(([lockFile]) => findUp(cwd, lockFile))?.[1] ?? "npm";
  return Object.entries(scripts).map(([script, command]) => ({
    label: `$(terminal) ${manager} run ${script}`,
    description: command,
    options: () => ({ runtimeExecutable: manager, runtimeArgs: ["run", script], cwd }),
  }));
}

function commandLine(
  label: string,
  placeHolder: string,
  toOptions: (first: string, rest: string[]) => Options,
): RunChoice {
  return {
    label: `$(terminal) ${label}…`,
    description: placeHolder,
    async options() {
      const [first, ...rest] = parseArgsStringToArgv(
        (await vscode.window.showInputBox({ title: label, placeHolder })) ?? "",
      );
      return first ? toOptions(first, rest) : undefined;
    },
  };
}

const anotherFile: RunChoice = {
  label: "$(go-to-file) Run another file…",
  async options() {
    const [file] = (await vscode.window.showOpenDialog({ openLabel: "Debug" })) ?? [];
    return file && { program: file.fsPath };
  },
};

export function runChoices(document: vscode.TextDocument, file: Options, graph?: GraphReference): RunChoice[] {
  const program = placeOf(document).file.fsPath;
  const commands =
    document.languageId === "python"
      ? [commandLine("Run a module", "uvicorn app.main:app --reload", (module, args) => ({ module, args }))]
      : packageScripts(program);
  return [
    ...manifestGraphs(program, graph),
    ...(graph?.exportedAs ? [exportedGraph(program, graph.exportedAs)] : []),
    ...commands,
    { label: `$(play) Run ${path.basename(program)}`, options: () => file },
    anotherFile,
    ...(graph?.exportedAs ? [] : [exportedGraph(program)]),
    commandLine("Run a command", "any command that starts the graph", (runtimeExecutable, runtimeArgs) => ({
      runtimeExecutable,
      runtimeArgs,
    })),
  ];
}
