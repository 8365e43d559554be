// Finds a Python project's interpreter and commands, and does what activating its environment would.
import fs from "node:fs";
import path from "node:path";
import which from "which";
import { type Command, environmentFor } from "./command";
import { ancestors } from "../files";
import type { Target } from "./language";

const ENVIRONMENT_FOLDERS = [".venv", "venv", "env", ".env", ".conda"];
const INTERPRETERS = ["bin/python", "Scripts/python.exe", "python.exe"];
/** Where an environment keeps its commands. The root and Library/bin are conda's on Windows. */
const COMMAND_FOLDERS = process.platform === "win32" ? [".", "Library/bin", "Scripts"] : ["bin"];
/** These choose the project's environment themselves, and may be installed in another. */
export const MANAGERS = /^(?:uvx?|poetry|pipenv|pdm|hatch|pixi|conda)(?:\.exe)?$/i;

function interpreterIn(folder: string): string | undefined {
  return INTERPRETERS.map((file) => path.join(folder, file)).find((file) => fs.existsSync(file));
}

/** The `python` option, else the one that Superstep's wheel is in, else the active environment's, else the project's. */
export function projectInterpreter(target: Target): string | undefined {
  const { python, program, cwd } = target;
  if (python) {
    const place = path.resolve(cwd, python);
    return interpreterIn(place) ?? (python === path.basename(python) ? python : place);
  }
  const { SUPERSTEP_PYTHON, VIRTUAL_ENV } = environmentFor(target);
  if (SUPERSTEP_PYTHON) return SUPERSTEP_PYTHON;
  const folders = [...(program ? ancestors(path.dirname(program)) : []), ...ancestors(cwd)];
  const environments = folders.flatMap((folder) => ENVIRONMENT_FOLDERS.map((name) => path.join(folder, name)));
  return [...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []), ...environments].map(interpreterIn).find(Boolean);
}

/** The virtual or conda environment that an interpreter or a command is part of. */
export function environmentOf(executable: string | undefined): string | undefined {
  if (!executable || !path.isAbsolute(executable)) return undefined;
  const isEnvironment = (folder: string): boolean =>
    ["pyvenv.cfg", "conda-meta"].some((mark) => fs.existsSync(path.join(folder, mark))) && !!interpreterIn(folder);
  return ancestors(path.dirname(executable)).slice(0, 2).find(isEnvironment);
}

function commandFolders(environment: string): string {
  return COMMAND_FOLDERS.map((folder) => path.join(environment, folder)).join(path.delimiter);
}

/** The command `name` in the project's environment, such as `langgraph` or `pytest`. */
export function findInEnvironment(name: string, target: Target): string | undefined {
  const environment = environmentOf(projectInterpreter(target));
  return (environment && which.sync(name, { path: commandFolders(environment), nothrow: true })) || undefined;
}

/** Makes the processes that `executable` starts find the same Python and commands. */
export function activationFor(executable: string): Pick<Command, "env" | "prefixes"> | undefined {
  const environment = environmentOf(executable);
  if (!environment || MANAGERS.test(path.basename(executable))) return undefined;
  return {
    env: fs.existsSync(path.join(environment, "pyvenv.cfg")) ? { VIRTUAL_ENV: environment } : {},
    prefixes: [{ name: "PATH", value: commandFolders(environment), separator: path.delimiter }],
  };
}
