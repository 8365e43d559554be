// How a recording's program was started: with paths relative to the project, and no environment values.
import fs from "node:fs";
import path from "node:path";
import { type Recording, toJson } from "../../recording";
import { fieldsOf, type Fields } from "../../recording/calls/bodies";
import { pathWithin, projectsAround } from "../../recording/file/source-paths";
import type { Json } from "../../runtime/protocol";
import type { LaunchOptions } from "../options";

/** The working folder, unless the program lies outside it or the folder only holds projects. */
function projectOf(cwd: string, program: string | undefined): string {
  if (!program) return cwd;
  const [own] = projectsAround(path.dirname(program));
  if (!pathWithin(cwd, program)) return own ?? path.dirname(program);
  return own && projectsAround(cwd).length === 0 ? own : cwd;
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
  const project = (recording.project ??= projectOf(cwd, main && located(path.resolve(cwd, main))));
  const inProject = (given: string | undefined): string | undefined =>
    given && pathWithin(project, located(path.resolve(cwd, given)));
  const folder = pathWithin(project, cwd);
  const command = (name: string | undefined): string | undefined => {
    if (!name || name === path.basename(name)) return name;
    const relative = inProject(name);
    return relative ? `./${relative}` : undefined;
  };
  // A test runs in the project's folder where the program ran outside it, and reads its arguments from there.
  const argument = (word: string): string => {
    const file = path.resolve(cwd, word);
    const isPath = path.isAbsolute(word) || (!folder && /[./\\]/.test(word) && fs.existsSync(file));
    if (!isPath || !inProject(word)) return word;
    return path.relative(folder ? cwd : project, located(file)).replaceAll(path.sep, "/") || ".";
  };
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
  if (exitStatus !== 0) recording.connect().recordLaunch({ ...launchIn(recording), exitStatus });
}

/** As the file has it, so not yet checked. */
export function launchIn({ values, launch }: Recording): Fields {
  return fieldsOf(toJson(values, launch ?? null));
}
