import fs from "node:fs";
import path from "node:path";
import { canStart, environmentFor } from "./command";
import { errors } from "./errors";
import { ancestors } from "./files";
import type { Language, Target } from "./language";
import type { Manifest } from "./manifest";

const SCRIPT = /\.pyw?$/i;
const ENVIRONMENT_FOLDERS = [".venv", "venv", "env", ".env", ".conda"];
const INTERPRETERS = ["bin/python", "Scripts/python.exe", "python.exe"];
const COMMANDS = process.platform === "win32" ? ["python", "py", "python3"] : ["python3", "python"];

export const python: Language = {
  // With `runtimeExecutable`, as in `uv run main.py`, that command chooses the interpreter.
  handles: ({ program, module, graph, runtimeExecutable }) =>
    (module !== undefined || SCRIPT.test(program ?? "")) && (!runtimeExecutable || !!(module ?? graph)),

  command(target) {
    const { program, module, graph, manifest, runtimeArgs, args, noDebug } = target;
    const entry = graph
      ? ["-m", "superstep_probe.runner", ...importFolders(manifest)]
      : module
        ? ["-m", module, ...args]
        : [program!, ...args];
    return {
      executable: target.runtimeExecutable ?? findInterpreter(target),
      setting: target.runtimeExecutable ? "runtimeExecutable" : "python",
      args: [...runtimeArgs, ...entry],
      // Python holds back what it prints to a pipe. When the program can stop, the probe flushes at each stop.
      env: noDebug ? { PYTHONUNBUFFERED: "1" } : undefined,
    };
  },

  injection: (dist) => [{ name: "PYTHONPATH", value: path.join(dist, "python"), separator: path.delimiter }],

  locate: (source, manifest) =>
    importFolders(manifest)
      .map((folder) => path.join(folder, ...source.split(".")))
      .flatMap((stem) => [`${stem}.py`, path.join(stem, "__init__.py")])
      .find((file) => fs.existsSync(file)),
};

/** The `python` option, else the active virtual environment, else the project's, else the interpreter on PATH. */
function findInterpreter({ python, program, cwd, env }: Target): string {
  const { VIRTUAL_ENV } = environmentFor({ env, prefixes: [] });
  const inEnvironment = (folder: string): string | undefined =>
    INTERPRETERS.map((file) => path.join(folder, file)).find((file) => fs.existsSync(file));
  if (python) {
    const place = path.resolve(cwd, python);
    return inEnvironment(place) ?? (python === path.basename(python) ? python : place);
  }
  const folders = [...(program ? ancestors(path.dirname(program)) : []), ...ancestors(cwd)];
  const environments = folders.flatMap((folder) => ENVIRONMENT_FOLDERS.map((name) => path.join(folder, name)));
  const found =
    [...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []), ...environments].map(inEnvironment).find(Boolean) ??
    COMMANDS.find((command) => canStart(command, env));
  if (!found) throw errors.cannotStart("python", "Python", "there is no virtual environment, and none on PATH");
  return found;
}

/** The folders of the local packages that langgraph.json depends on, which may not be installed. */
function importFolders(manifest: Manifest | undefined): string[] {
  if (!manifest) return [];
  const local = [".", ...manifest.dependencies.filter((dependency) => dependency.startsWith("."))];
  const folders = local
    .map((dependency) => path.resolve(path.dirname(manifest.file), dependency))
    .flatMap((folder) => [
      fs.existsSync(path.join(folder, "__init__.py")) ? path.dirname(folder) : folder,
      path.join(folder, "src"),
    ]);
  return [...new Set(folders)].filter((folder) => fs.existsSync(folder));
}
