// Completes a launch configuration with what only the editor knows.
import path from "node:path";
import * as vscode from "vscode";
import { isNotebook } from "../../common/notebooks";
import type { ClientFeatures } from "../../debugger/events";
import { findManifest, parseOptions } from "../../launch";
import type { Checker } from "../checker";
import { askForInvocation, type Invocation } from "./invocation";
import { isPythonInUse, selectedInterpreter, workspaceEnvFile } from "./python";
import type { Targets } from "./targets";
import { pickThread } from "./thread-picker";
import type { Options } from "./run-choices";

export const DEBUG_TYPE = "superstep";

type Configuration = vscode.DebugConfiguration & Options & ClientFeatures;

export function configurationFor(options: Options, name = "Debug Graph"): Configuration {
  return { type: DEBUG_TYPE, request: "launch", name, ...options };
}

/** What the Run and Debug view offers with no launch.json. */
export function listConfigurations(folder?: vscode.WorkspaceFolder): Configuration[] {
  const ids = (folder && findManifest(folder.uri.fsPath)?.graphs.keys()) ?? [];
  return [
    configurationFor({ program: "${file}" }, "Debug Graph: Current File"),
    ...[...ids].map((graph) => configurationFor({ graph }, `Debug Graph: ${graph}`)),
  ];
}

/** The file and the export that a configuration invokes, as far as they can be told without running anything. */
function locate({ program, graph, checkpoints, cwd = "." }: Options): { file?: string; exported?: string } {
  if (program) return { file: path.resolve(cwd, program), exported: graph };
  const manifest = (graph ?? checkpoints) ? findManifest(cwd) : undefined;
  const entry = graph ? manifest?.graphs.get(graph) : [...(manifest?.graphs.values() ?? [])][0];
  return manifest && entry
    ? { file: path.resolve(path.dirname(manifest.file), entry.source), exported: entry.exported }
    : {};
}

export class ConfigurationProvider implements vscode.DebugConfigurationProvider {
  constructor(
    private readonly checker: Checker,
    private readonly targets: Targets,
    private readonly memory: vscode.Memento,
    private readonly dist: string,
  ) {}

  async resolveDebugConfiguration(_folder: unknown, given: Configuration): Promise<Configuration | undefined> {
    if (given.request) return given;
    // With no launch.json, VS Code starts from an empty configuration.
    const target = await this.targets.choose();
    return target && { ...configurationFor(target.options), noDebug: given.noDebug };
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    given: Configuration,
  ): Promise<Configuration | undefined> {
    const top = folder?.uri.fsPath ?? path.dirname(given.program ?? given.recording ?? ".");
    const notebook = isNotebook(given.program ?? "") ? path.resolve(top, given.cwd ?? ".", given.program!) : undefined;
    const configuration: Configuration = {
      lineDebugging: vscode.workspace.getConfiguration("superstep", folder).get("debug.lineBreakpoints"),
      prompts: true,
      ...given,
      ...(notebook && { program: notebook }),
      cwd: path.resolve(top, given.cwd ?? (notebook ? path.dirname(notebook) : ".")),
    };
    if (configuration.recording) return configuration;

    // Only the cells of an open notebook have documents to show a stop in. The launch reports one that is unreadable.
    if (notebook) await vscode.workspace.openNotebookDocument(vscode.Uri.file(notebook)).then(undefined, () => {});

    const { file, exported } = locate(configuration);
    const { program, module, runtimeExecutable } = configuration;
    const isPython = !!(module ?? notebook) || !!file?.endsWith(".py");
    // A command such as `langgraph` is looked for in the selected environment.
    if (isPython || (runtimeExecutable && isPythonInUse()))
      configuration.python ??= await selectedInterpreter(folder?.uri);
    // An id of langgraph.json has its own env file, and a command loads its own. `null` asks for none.
    if (isPython && (program ?? module) && !runtimeExecutable && configuration.envFile === undefined) {
      configuration.envFile = folder && workspaceEnvFile(folder);
    }
    if (configuration.checkpoints) {
      const thread = configuration.thread ?? (await pickThread(parseOptions(configuration), this.dist));
      return thread === undefined ? undefined : { ...configuration, thread };
    }
    if (!file || !exported || configuration.input !== undefined) return configuration;
    const invocation = await this.askFor(file, exported, configuration);
    return invocation && { ...configuration, ...invocation };
  }

  private async askFor(file: string, exported: string, { config, context }: Options): Promise<Invocation | undefined> {
    const key = `invocation:${file}#${exported}`;
    const remembered = this.memory.get<Invocation>(key);
    const graphs = await this.checker.graphsIn(vscode.Uri.file(file));
    const template = (graphs.find((graph) => graph.exportedAs === exported) ?? graphs.at(-1))?.inputTemplate;
    const invocation = await askForInvocation(exported, {
      input:
        remembered?.input ??
        (JSON.parse(template ?? '{ "messages": [{ "role": "user", "content": "" }] }') as Invocation["input"]),
      config: config ?? remembered?.config,
      context: context ?? remembered?.context,
    });
    if (invocation) await this.memory.update(key, invocation);
    return invocation;
  }
}
