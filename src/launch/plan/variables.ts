// The variables of a launch. Each language's tools read an env file in their own way, and give it their own rank.
import path from "node:path";
import { parse as parseNodeEnv } from "dotenv";
import { environmentFor, type Variables } from "./command";
import { isFile, readText } from "../files";
import type { Target } from "./language";
import { parsePythonEnv } from "./python-dotenv";

const SEARCH_PATHS = ["PATH", "PYTHONPATH"];

/** `env` wins over `envFile`, and that over langgraph.json. */
export function variablesFor(target: Target, isPython: boolean): Pick<Target, "env" | "defaults"> {
  const { env, envFile, manifest } = target;
  const read = (setting: string, file: string): Variables => {
    const text = readText(setting, file);
    return isPython ? parsePythonEnv(text, environmentFor({ env })) : parseNodeEnv(text);
  };
  const fromFile = envFile ? read("envFile", envFile) : {};
  const given = manifest?.env ?? {};
  // The file is rarely committed, and LangGraph's own server starts without it.
  const fromManifest = typeof given !== "string" ? given : isFile(given) ? read("graph", given) : {};
  // The shell's variables win over langgraph.json in `langgraphjs dev`, and lose in Python's `langgraph dev`.
  return isPython
    ? { env: { ...fromManifest, ...asInPythonDebugger(fromFile), ...env } }
    : { env: { ...fromFile, ...env }, defaults: fromManifest };
}

/** There a name without a value does nothing, and a search path goes before the inherited one. */
function asInPythonDebugger(variables: Variables): Variables {
  const entries = Object.entries(variables).flatMap(([name, value]): [string, string][] => {
    if (value === null) return [];
    const inherited = SEARCH_PATHS.includes(name) && process.env[name];
    return [[name, inherited && !value.includes(inherited) ? value + path.delimiter + inherited : value]];
  });
  return Object.fromEntries(entries);
}
