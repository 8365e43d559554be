// A recording may come from anyone, so a test starts only the project's own code, in one of the usual ways.
import fs from "node:fs";
import path from "node:path";
import { pathWithin } from "../../recording/file/source-paths";
import type { LaunchOptions } from "../options";

/** These run the rest of their command in the project's environment. */
const WRAPPER = /^(?:(?:uv|poetry|pdm|pipenv) run|npx(?= (?:tsx|vitest|jest)(?: |$))) /;
const INTERPRETER = /^(?:node|tsx|ts-node|py|python[\d.]*)$/;
/** None of these takes code, or names any. */
const HARMLESS_FLAG =
  /^(?:-[uBO]|--enable-source-maps|--no-warnings|--experimental-(?:strip|transform)-types|--import=tsx)$/;
const TEST_RUNNER = /^(?:pytest|vitest|jest)$/;
const HARMLESS_TEST_WORD = /^(?:run|-[qvxs]+|--run|--runInBand)$/;
const PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn) (?:test|start|run \w[\w:-]*)$/;

export function isWithin(folders: string[], file: string): boolean {
  if (!fs.existsSync(file)) return false;
  return folders.some((folder) => pathWithin(fs.realpathSync(folder), fs.realpathSync(file)) !== undefined);
}

/** The words of the command that `options` start. Its paths must be absolute, or relative to its `cwd`. */
export function commandOf({ runtimeExecutable, runtimeArgs, program, module, graph, args }: LaunchOptions): string[] {
  const isPython = module !== undefined || /\.(?:pyw?|ipynb)$/i.test(program ?? "");
  const executable = runtimeExecutable
    ? path.basename(runtimeExecutable).replace(/\.(?:exe|cmd)$/i, "")
    : isPython
      ? "python"
      : "node";
  // langgraph.json names the file, which is checked once it has been looked up.
  const entry = module ? ["-m", module] : program ? [program] : graph ? ["."] : [];
  return [executable, ...runtimeArgs, ...entry, ...args];
}

/** Whether `command`, started in `cwd`, runs only code that lies within `folders`. */
export function runsOwnCode(command: string[], cwd: string, folders: string[]): boolean {
  const isOwn = (word: string | undefined): boolean =>
    !!word && !word.startsWith("-") && isWithin(folders, path.resolve(cwd, word));
  if (PACKAGE_SCRIPT.test(command.join(" ")) && command.every((word) => !word.includes(" ")))
    return isOwn("package.json");
  const wrapper = WRAPPER.exec(command.join(" "))?.[0].trim().split(" ") ?? [];
  if (!wrapper.every((word, index) => word === command[index])) return false;
  let words = command.slice(wrapper.length);
  if (INTERPRETER.test(words[0] ?? "")) {
    words = words.slice(1);
    while (HARMLESS_FLAG.test(words[0] ?? "") || (words[0] === "--import" && words[1] === "tsx"))
      words = words.slice(words[0] === "--import" ? 2 : 1);
    if (words[0] !== "-m") return isOwn(words[0]);
    words = words.slice(1);
    const stem = (words[0] ?? "").replaceAll(".", "/");
    const isModule = ["", "src/"].some((root) => [".py", "/__main__.py"].some((end) => isOwn(root + stem + end)));
    if (isModule && /^\w[\w.]*$/.test(words[0]!)) return true;
  } else if (wrapper.length > 0 && /\.py$/.test(words[0] ?? "")) {
    return isOwn(words[0]);
  }
  // A test runner has options that load any module, or delete a folder.
  return (
    TEST_RUNNER.test(words[0] ?? "") &&
    words.slice(1).every((word) => HARMLESS_TEST_WORD.test(word) || isOwn(word.split("::")[0]))
  );
}
