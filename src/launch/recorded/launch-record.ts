// How a recording's program was started: with paths relative to the project, and no environment values.
import fs from "node:fs";
import path from "node:path";
import { type Recording, toJson } from "../../recording";
import { fieldsOf, type Fields } from "../../recording/calls/bodies";
import { pathWithin } from "../../recording/file/source-paths";
import type { Json } from "../../runtime/protocol";
import { ancestors } from "../files";
import type { LaunchOptions } from "../options";

const PROJECT_MARKS = [".git", "langgraph.json", "package.json", "pyproject.toml", "requirements.txt"];

/** The nearest folder at or above `folder` that looks like a project's. */
export function findProject(folder: string): string | undefined {
  return ancestors(folder).find((each) => PROJECT_MARKS.some((mark) => fs.existsSync(path.join(each, mark))));
}

/** Resolves the links in a file's folder. The file may be a link itself, as a virtual environment's Python is. */
function located(file: string): string {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? path.join(fs.realpathSync(folder), path.basename(file)) : file;
}

/**
 * Call it before the recording is written, with the file that the launch found for `options`. `turns` are the inputs
 * that the user gave in the debugger after the first: call it again as they come.
 */
export function recordLaunch(recording: Recording, options: LaunchOptions & { turns?: Json[] }, target?: string): void {
  const cwd = fs.realpathSync(path.resolve(options.cwd ?? "."));
  const main = target ?? options.program;
  const file = main && located(path.resolve(cwd, main));
  const outside = file && !pathWithin(cwd, file) ? path.dirname(file) : undefined;
  const project = (recording.project ??= outside ? (findProject(outside) ?? outside) : cwd);
  const inProject = (given: string | undefined): string | undefined =>
    given && pathWithin(project, located(path.resolve(cwd, given)));
  const folder = pathWithin(project, cwd);
  const command = (name: string | undefined): string | undefined => {
    if (!name || name === path.basename(name)) return name;
    const relative = inProject(name);
    return relative ? `./${relative}` : undefined;
  };
  // Arguments are read from the working folder.
  const argument = (word: string): string =>
    path.isAbsolute(word) && inProject(word)
      ? path.relative(folder ? cwd : project, located(word)).replaceAll(path.sep, "/") || "."
      : word;
  const { graph, module, input, config, context, resume, turns, runtimeExecutable } = options;
  const launch = {
    program: inProject(options.program),
    ...{ graph, module, input, config, context, resume, turns },
    args: options.args.map(argument),
    cwd: folder,
    envFile: inProject(options.envFile),
    python: command(options.python),
    runtimeExecutable: runtimeExecutable && (command(runtimeExecutable) ?? path.basename(runtimeExecutable)),
    runtimeArgs: options.runtimeArgs.map(argument),
  };
  recording.connect().recordLaunch(launch as Json);
}

/** A test fails where its program ends with another status. */
export function recordExit(recording: Recording, exitStatus: number): void {
  if (exitStatus !== 0) recording.connect().recordLaunch({ ...launchIn(recording), exitStatus } as Json);
}

/** As the file has it, so not yet checked. */
export function launchIn({ values, launch }: Recording): Fields {
  return fieldsOf(toJson(values, launch ?? null));
}
