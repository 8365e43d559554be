// From launch options to the command to run.
import fs from "node:fs";
import path from "node:path";
import type { Invocation } from "../../runtime/handover";
import { LINES_VARIABLE } from "../../runtime/protocol";
import type { StoredRequest } from "../../runtime/stored-protocol";
import { type Command, environmentFor, type Variables } from "./command";
import { errors } from "../errors";
import { canStart, findExecutable } from "./executables";
import type { Language, Target } from "./language";
import { findManifest } from "./manifest";
import { node, PRIVATE_INSPECTOR } from "./node";
import type { LaunchOptions } from "../options";
import { python, runsPython } from "./python";
import { storedErrors } from "../stored/errors";
import { variablesFor } from "./variables";
import { activationFor } from "./virtual-environment";

const LANGUAGES: Language[] = [python, node];

const LANGGRAPH_CLI = /\blanggraph(?:js|-cli)\b/;

export interface Plan {
  target: Target;
  command: Command;
  invocation?: Invocation;
}

export function planLaunch(options: LaunchOptions, dist: string, stored?: StoredRequest): Plan {
  const located = resolveTarget({ ...options, stored });
  const isPython = runsPython(located);
  const target = { ...located, ...variablesFor(located, isPython) };
  const { program, graph, input, config, context, resume, cwd, defaults, manifest } = target;
  const start = LANGUAGES.find((language) => language.handles(target))?.command(target, dist) ?? anyCommand(target);
  const activation = isPython ? activationFor(start.executable) : undefined;
  const env = { ...start.env, ...activation?.env, ...target.env };
  // A terminal has a PATH of its own, so only there is a missing command found out later.
  if (target.console === "internalConsole" && !canStart(start.executable, environmentFor({ env }))) {
    throw errors.cannotStart(start.setting, start.executable, "not found");
  }
  const prefixes = [...(activation?.prefixes ?? []), ...LANGUAGES.flatMap((language) => language.injection(dist))];
  if (env[LINES_VARIABLE]) prefixes.push(PRIVATE_INSPECTOR);
  return {
    target,
    command: { ...start, cwd, env, defaults, prefixes },
    invocation:
      program && (graph ?? stored)
        ? { file: program, graph: graph ?? "", input, config, context, resume, isServed: manifest && true, stored }
        : undefined,
  };
}

function anyCommand(target: Target): ReturnType<Language["command"]> {
  const { runtimeExecutable, runtimeArgs, program, module, args } = target;
  if (!runtimeExecutable) throw errors.unknownLanguage(program ?? module!);
  return {
    executable: findExecutable(runtimeExecutable, target),
    setting: "runtimeExecutable",
    args: [...runtimeArgs, ...(program ? [program] : []), ...args],
    env: [runtimeExecutable, ...runtimeArgs].some((word) => LANGGRAPH_CLI.test(word)) ? keepOffline() : {},
  };
}

/** LangGraph's development server would open a hosted page and send analytics. The user's own choice stands. */
function keepOffline(): Variables {
  const { BROWSER = "none", LANGGRAPH_CLI_NO_ANALYTICS = "1" } = process.env;
  return { BROWSER, LANGGRAPH_CLI_NO_ANALYTICS };
}

function resolveTarget(options: LaunchOptions & Pick<Target, "stored">): Target {
  const cwd = absolute(options.cwd ?? ".");
  if (!fs.existsSync(cwd) || !fs.statSync(cwd).isDirectory()) throw errors.missingFolder(cwd);
  const target = { ...options, cwd, envFile: options.envFile && path.resolve(cwd, options.envFile) };
  if (!options.program) {
    const id = options.graph ?? (options.stored && onlyGraphId(cwd));
    return id ? lookUpGraph(id, target) : target;
  }
  const program = absolute(cwd, options.program);
  if (!fs.existsSync(program)) throw errors.missingProgram(program);
  return { ...target, program };
}

function onlyGraphId(cwd: string): string {
  const manifest = findManifest(cwd);
  const ids = [...(manifest?.graphs.keys() ?? [])];
  if (!manifest || ids.length === 0) throw storedErrors.noGraph(cwd);
  if (ids.length > 1) throw storedErrors.whichGraph(manifest.file, ids);
  return ids[0]!;
}

function lookUpGraph(id: string, target: Target): Target {
  const manifest = findManifest(target.cwd);
  if (!manifest) throw errors.missingManifest(id, target.cwd);
  const entry = manifest.graphs.get(id);
  if (!entry) throw errors.unknownGraph(id, manifest.file, [...manifest.graphs.keys()]);
  const cwd = path.dirname(manifest.file);
  const written = absolute(cwd, entry.source);
  const program = fs.existsSync(written)
    ? written
    : LANGUAGES.map((language) => language.locate?.(entry.source, manifest)).find(Boolean);
  if (!program) throw errors.missingGraphFile(id, manifest.file, written);
  return { ...target, manifest, cwd, program, graph: entry.exported };
}

/** VS Code writes a drive letter in lower case, and Node would load a module twice under the two spellings. */
function absolute(...parts: string[]): string {
  return path.resolve(...parts).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}
