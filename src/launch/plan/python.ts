import fs from "node:fs";
import path from "node:path";
import { isNotebook } from "../../common/notebooks";
import { environmentFor } from "./command";
import { errors } from "../errors";
import { canStart, findExecutable, isProgram } from "./executables";
import { isFile } from "../files";
import type { Language, Target } from "./language";
import type { Manifest } from "./manifest";
import { environmentOf, MANAGERS, projectInterpreter } from "./virtual-environment";

const SCRIPT = /\.(?:pyw?|ipynb)$/i;
const TOOLS = /^(?:python[\d.]*|py|pytest|uvicorn|gunicorn|fastapi|flask|streamlit|langgraph)(?:\.exe)?$/i;
const NODE_TOOLS = /^(?:node|npm|npx|pnpm|yarn)\b/i;
const COMMANDS = process.platform === "win32" ? ["python", "py", "python3"] : ["python3", "python"];

export const python: Language = {
  // With `runtimeExecutable`, as in `uv run main.py`, that command chooses the interpreter.
  handles: ({ program, module, graph, stored, runtimeExecutable }) =>
    (module !== undefined || SCRIPT.test(program ?? "")) &&
    (!runtimeExecutable || !!(module ?? graph ?? stored) || isInterpreter(runtimeExecutable, program)),

  command(target) {
    const { program, module, graph, manifest, runtimeArgs, args, noDebug } = target;
    const runner = target.stored ? "superstep_probe.stored.main" : graph && "superstep_probe.runner";
    const entry = runner
      ? ["-m", runner, ...importFolders(manifest)]
      : module
        ? ["-m", module, ...args]
        : [...(isNotebook(program!) ? ["-m", "superstep_probe.notebook"] : []), program!, ...args];
    const executable = target.runtimeExecutable
      ? findExecutable(target.runtimeExecutable, target)
      : findInterpreter(target);
    if (!executable) throw errors.cannotStart("python", "Python", "there is no virtual environment, and none on PATH");
    return {
      executable,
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

/** Whether a notebook's `runtimeExecutable` starts Python. Any other, such as `papermill`, runs the notebook itself. */
function isInterpreter(executable: string, program = ""): boolean {
  const name = path.basename(executable);
  return isNotebook(program) && (/^(?:python[\d.]*|py)(?:\.exe)?$/i.test(name) || MANAGERS.test(name));
}

/** Whether the launch runs Python, by its program or by its command. */
export function runsPython(target: Target): boolean {
  const { program, module, runtimeExecutable } = target;
  if (module !== undefined || SCRIPT.test(program ?? "")) return true;
  if (program || !runtimeExecutable) return false;
  const executable = findExecutable(runtimeExecutable, target);
  const name = path.basename(executable);
  // A conda environment may hold Node's tools too.
  return TOOLS.test(name) || MANAGERS.test(name) || (!NODE_TOOLS.test(name) && environmentOf(executable) !== undefined);
}

/** The project's interpreter, else the one on PATH. */
export function findInterpreter(target: Target): string | undefined {
  const environment = environmentFor(target);
  return (
    projectInterpreter(target) ??
    // Windows has an alias for `python` even where none is installed, so a real program comes first.
    COMMANDS.find((command) => isProgram(command, environment)) ??
    COMMANDS.find((command) => canStart(command, environment))
  );
}

/**
 * The folders that langgraph.json depends on, as `langgraph dev` adds them. After those come the folders from which
 * they would be imported if they were installed.
 */
function importFolders(manifest: Manifest | undefined): string[] {
  if (!manifest) return [];
  const local = [".", ...manifest.dependencies].map((folder) => path.resolve(path.dirname(manifest.file), folder));
  const installed = local.flatMap((folder) => [
    ...(fs.existsSync(path.join(folder, "__init__.py")) ? [path.dirname(folder)] : []),
    path.join(folder, "src"),
  ]);
  return [...new Set([...local, ...installed])].filter((folder) => fs.existsSync(folder) && !isFile(folder));
}
