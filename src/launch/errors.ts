// Every reason why a launch can be refused. Each names the setting at fault and says what to do.
import { describeError } from "../common/errors";

/** Writes a setting's name as the user knows it: a key of launch.json, or a flag of `trace`. */
export type NameSetting = (setting: string) => string;

export const asLaunchKey: NameSetting = (setting) => `"${setting}"`;

/** `message` names settings as launch.json does, and `describe` gives it with other names. */
export class LaunchError extends Error {
  constructor(
    readonly setting: string,
    readonly describe: (name: NameSetting) => string,
  ) {
    super(describe(asLaunchKey));
  }
}

const list = (names: string[]): string => names.map((name) => `"${name}"`).join(", ") || "none";

export const errors = {
  wrongType: (setting: string, expected: string): LaunchError =>
    new LaunchError(setting, (name) => `${name(setting)} must be ${expected}.`),
  nothingToRun: (): LaunchError =>
    new LaunchError(
      "program",
      (name) =>
        `There is nothing to run. Set ${name("program")} to a file that invokes a graph, ${name("graph")} to an id in langgraph.json, or ${name("runtimeExecutable")} to a command such as npm.`,
    ),
  conflict: (setting: string, other: string): LaunchError =>
    new LaunchError(
      setting,
      (name) => `${name(setting)} and ${name(other)} cannot be used together. Remove one of them.`,
    ),
  needsGraph: (setting: string): LaunchError =>
    new LaunchError(
      setting,
      (name) =>
        `${name(setting)} is used only when Superstep invokes a graph itself. Set ${name("graph")} to the name of the export, or remove ${name(setting)}.`,
    ),
  needsCheckpoints: (): LaunchError =>
    new LaunchError(
      "checkpoints",
      (name) => `${name("thread")} names a stored thread. Set ${name("checkpoints")} to where it is stored.`,
    ),
  missingProgram: (file: string): LaunchError =>
    new LaunchError(
      "program",
      (name) => `The program ${file} does not exist. Set ${name("program")} to the file that runs your graph.`,
    ),
  unknownLanguage: (file: string): LaunchError =>
    new LaunchError(
      "program",
      (name) =>
        `${file} is not a TypeScript, JavaScript or Python file. Set ${name("program")} to the file that runs your graph, or ${name("runtimeExecutable")} to the command that runs this one.`,
    ),
  folderAsProgram: (folder: string): LaunchError =>
    new LaunchError(
      "program",
      (name) => `${folder} is a folder. Set ${name("program")} to the file that runs your graph.`,
    ),
  missingFolder: (folder: string): LaunchError =>
    new LaunchError(
      "cwd",
      (name) => `The folder ${folder} does not exist. Set ${name("cwd")} to the folder to run the program in.`,
    ),
  unreadable: (setting: string, file: string, cause: unknown): LaunchError =>
    new LaunchError(
      setting,
      (name) => `Cannot read ${file} (${describeError(cause)}). Fix it, or change ${name(setting)}.`,
    ),
  missingManifest: (graph: string, folder: string): LaunchError =>
    new LaunchError(
      "graph",
      (name) =>
        `Without ${name("program")}, ${name("graph")} is an id in langgraph.json, but there is no such file in ${folder} or above it. Set ${name("program")} to the file that exports "${graph}", or ${name("cwd")} to the folder of langgraph.json.`,
    ),
  unknownGraph: (graph: string, manifest: string, ids: string[]): LaunchError =>
    new LaunchError(
      "graph",
      (name) => `${manifest} has no graph "${graph}". Set ${name("graph")} to one of its ids: ${list(ids)}.`,
    ),
  missingGraphFile: (graph: string, manifest: string, file: string): LaunchError =>
    new LaunchError(
      "graph",
      () => `${manifest} puts "${graph}" in ${file}, which does not exist. Correct the path there.`,
    ),
  cannotStart: (setting: string, executable: string, cause: unknown): LaunchError =>
    new LaunchError(
      setting,
      (name) =>
        `Cannot start ${executable} (${describeError(cause)}). Install it, or set ${name(setting)} to its full path.`,
    ),
  noTemporaryFolder: (folder: string, cause: unknown): LaunchError =>
    new LaunchError(
      "TMPDIR",
      () =>
        `Cannot write in the temporary folder ${folder} (${describeError(cause)}). Make room there, or name another in TMPDIR (TEMP on Windows).`,
    ),
  noTerminal: (cause: unknown): LaunchError =>
    new LaunchError(
      "console",
      (name) =>
        `The program could not be started in a terminal (${describeError(cause)}). Set ${name("console")} to "internalConsole".`,
    ),
};
