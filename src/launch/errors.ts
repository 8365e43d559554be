// Every reason why a launch can be refused. Each names the setting at fault and says what to do.
import { describeError } from "../common/errors";

export class LaunchError extends Error {
  constructor(
    readonly setting: string,
    message: string,
  ) {
    super(message);
  }
}

const list = (names: string[]): string => names.map((name) => `"${name}"`).join(", ") || "none";

export const errors = {
  wrongType: (setting: string, expected: string): LaunchError =>
    new LaunchError(setting, `"${setting}" must be ${expected}.`),
  nothingToRun: (): LaunchError =>
    new LaunchError(
      "program",
      'There is nothing to run. Set "program" to a file that invokes a graph, "graph" to an id in langgraph.json, or "runtimeExecutable" to a command such as npm.',
    ),
  conflict: (setting: string, other: string): LaunchError =>
    new LaunchError(setting, `"${setting}" and "${other}" cannot be used together. Remove one of them.`),
  needsGraph: (setting: string): LaunchError =>
    new LaunchError(
      setting,
      `"${setting}" is used only when Superstep invokes a graph itself. Set "graph" to the name of the export, or remove "${setting}".`,
    ),
  missingProgram: (file: string): LaunchError =>
    new LaunchError("program", `The program ${file} does not exist. Set "program" to the file that runs your graph.`),
  unknownLanguage: (file: string): LaunchError =>
    new LaunchError(
      "program",
      `${file} is not a TypeScript, JavaScript or Python file. Set "program" to the file that runs your graph, or "runtimeExecutable" to the command that runs this one.`,
    ),
  folderAsProgram: (folder: string): LaunchError =>
    new LaunchError("program", `${folder} is a folder. Set "program" to the file that runs your graph.`),
  missingFolder: (folder: string): LaunchError =>
    new LaunchError("cwd", `The folder ${folder} does not exist. Set "cwd" to the folder to run the program in.`),
  unreadable: (setting: string, file: string, cause: unknown): LaunchError =>
    new LaunchError(setting, `Cannot read ${file} (${describeError(cause)}). Mend it, or change "${setting}".`),
  missingManifest: (graph: string, folder: string): LaunchError =>
    new LaunchError(
      "graph",
      `Without "program", "graph" is an id in langgraph.json, but there is no such file in ${folder} or above it. Set "program" to the file that exports "${graph}", or "cwd" to the folder of langgraph.json.`,
    ),
  unknownGraph: (graph: string, manifest: string, ids: string[]): LaunchError =>
    new LaunchError("graph", `${manifest} has no graph "${graph}". Set "graph" to one of its ids: ${list(ids)}.`),
  missingGraphFile: (graph: string, manifest: string, file: string): LaunchError =>
    new LaunchError("graph", `${manifest} puts "${graph}" in ${file}, which does not exist. Correct the path there.`),
  cannotStart: (setting: string, executable: string, cause: unknown): LaunchError =>
    new LaunchError(
      setting,
      `Cannot start ${executable} (${describeError(cause)}). Install it, or set "${setting}" to its full path.`,
    ),
  noTemporaryFolder: (folder: string, cause: unknown): LaunchError =>
    new LaunchError(
      "TMPDIR",
      `Cannot write in the temporary folder ${folder} (${describeError(cause)}). Make room there, or name another in TMPDIR (TEMP on Windows).`,
    ),
  noTerminal: (cause: unknown): LaunchError =>
    new LaunchError(
      "console",
      `The program could not be started in a terminal (${describeError(cause)}). Set "console" to "internalConsole".`,
    ),
};
