// What a program's text says about how it must be started. A wrong guess costs only a terminal or a question.
import fs from "node:fs";
import path from "node:path";
import { isNotebook, parseCells } from "../../common/notebooks";
import { resolveImport } from "../../runtime/node/inject/typescript/resolve";
import { isFile } from "../files";

export const RUNS_A_GRAPH = /\.a?(?:invoke|stream|streamEvents|stream_events|batch)\s*\(/;
const STARTS_A_SERVER =
  /\.serve_forever\(|\b(?:uvicorn|app|server|mcp|bot)\.run(?:_polling)?\(|\bweb\.run_app\(|\.(?:listen|mainloop|cmdloop)\(/;
const MAIN_GUARD = /^if\s+__name__\s*==\s*["']__main__["']/m;
const READS_THE_TERMINAL =
  /\b(?:readline|process\.stdin|inquirer|sys\.stdin|getpass|prompt_toolkit|questionary)\b|@clack\/prompts|(?<![\w.])input\(|\b(?:console\.input|(?:Prompt|Confirm)\.ask|(?:click|typer)\.(?:prompt|confirm))\(/;
const SCRIPT_IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g;
const PYTHON_IMPORT = /^[ \t]*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.*)/gm;
/** More than a chat program has modules, and few enough to read without a delay after F5. */
const MAX_FILES = 200;

/** Whether the file runs a graph from code that the checker does not follow, such as a server's handler method. */
export function runsGraphIndirectly(text: string, graphName: string): boolean {
  if (STARTS_A_SERVER.test(text)) return RUNS_A_GRAPH.test(text);
  const calls = text.matchAll(new RegExp(`(\\w+)${RUNS_A_GRAPH.source}`, "g"));
  return MAIN_GUARD.test(text) && [...calls].some(([, receiver]) => receiver === graphName);
}

/** Whether `program`, or a module of the project in `folder` that it imports, reads the keyboard. */
export function readsTerminal(
  program: string,
  folder: string,
  unsaved?: (file: string) => string | undefined,
): boolean {
  const files = new Set([program]);
  const roots = [path.dirname(program), folder, path.join(folder, "src")];
  try {
    for (const file of files) {
      const text = unsaved?.(file) ?? readCode(file);
      if (READS_THE_TERMINAL.test(text)) return true;
      const imported = /\.(?:py|ipynb)$/.test(file) ? pythonImports(file, text, roots) : scriptImports(file, text);
      for (const other of imported) if (files.size < MAX_FILES) files.add(other);
    }
  } catch {
    // The launch reports a file or a tsconfig.json that cannot be read.
  }
  return false;
}

function readCode(file: string): string {
  const text = fs.readFileSync(file, "utf8");
  return isNotebook(file)
    ? parseCells(text)
        .flatMap(({ language, source }) => (language ? source : []))
        .join("\n")
    : text;
}

function scriptImports(file: string, text: string): string[] {
  return [...text.matchAll(SCRIPT_IMPORT)].flatMap(([, specifier]) => resolveImport(specifier!, file) ?? []);
}

function pythonImports(file: string, text: string, roots: string[]): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from = "", names]) => {
    const dots = /^\.*/.exec(from)![0].length;
    const bases = dots ? [path.resolve(file, "../".repeat(dots))] : roots;
    // An imported name may be a module too.
    const modules = [from, ...(names!.match(/[\w.]+/g) ?? []).map((name) => `${from}.${name}`)];
    return bases
      .flatMap((base) => modules.map((module) => path.join(base, ...module.split("."))))
      .flatMap((stem) => [`${stem}.py`, path.join(stem, "__init__.py")])
      .filter(isFile);
  });
}
