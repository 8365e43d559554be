import path from "node:path";
import type { Note } from "../runtime/handover";
import { asLaunchKey, type NameSetting } from "./errors";
import type { Target } from "./plan/language";
import type { Ending } from "./process/process";
import { runsPython } from "./plan/python";
import { unreadable } from "./stored/errors";

/** What an error says when a key or another variable is not set. */
const MISSING_VARIABLE = [
  /api[ _-]?key|credential|\benv(?:ironment)? var/i,
  /^KeyError: '[A-Z][A-Z\d_]+'/,
  /\b[A-Z]+_[A-Z_]+\b.*\b(?:not set|missing|required)/,
];
const END_OF_INPUT = /^EOFError\b(?!: Ran out of input)/;

export interface Outcome extends Ending {
  /** Whether a probe has reported a run, or why it can see none. */
  hasReported: boolean;
  /** Whether the program had a standard input to read. */
  hasInput: boolean;
}

/** Why a launch that has ended showed no graph or could not read, and what to do. `nameOf` writes a setting's name. */
export function diagnose(
  target: Target,
  notes: Note[],
  { code, signal, hasReported, hasInput }: Outcome,
  nameOf: NameSetting = asLaunchKey,
): string | undefined {
  const last = <Type extends Note["type"]>(type: Type) =>
    notes.findLast((note): note is Note & { type: Type } => note.type === type);
  const name = target.program
    ? path.basename(target.program)
    : (target.module ?? [target.runtimeExecutable, ...target.runtimeArgs].join(" "));

  const threw = code === 0 ? undefined : last("threw");
  if (threw && !hasInput && !target.stored && END_OF_INPUT.test(threw.message)) {
    return `${name} asked for input, which the Debug Console cannot give (${threw.message}). Set ${nameOf("console")} to "integratedTerminal".`;
  }
  const unread = last("unreadable");
  if (unread) return unreadable(unread, target.checkpoints!, runsPython(target)).describe(nameOf);
  if (hasReported) return undefined;
  const refused = last("refused");
  if (refused) return refused.message;
  const missing = last("no-langgraph");
  if (missing) {
    return `LangGraph is not installed for the interpreter ${missing.interpreter}. Install it there with "python -m pip install langgraph", or set ${nameOf("python")} to the interpreter of the environment that has it.`;
  }
  if (threw) {
    const hint = MISSING_VARIABLE.some((words) => words.test(threw.message))
      ? ` To give it a variable such as an API key, set ${nameOf("env")} or ${nameOf("envFile")}.`
      : "";
    return `${name} threw before it invoked a graph: ${threw.message}\nFix that error, then run it again.${hint}`;
  }
  const oldPython = last("old-python");
  if (oldPython && !last("loaded")) {
    return `${name} was run by ${oldPython.name}, and Superstep needs Python 3.10 or later. Set ${nameOf("python")} to a newer interpreter, or make the project's virtual environment with one.`;
  }
  if (signal) return `${name} was ended by ${signal} before it invoked a graph, so there is nothing to show.`;
  if (code !== 0) {
    return `${name} exited with status ${code} before it invoked a graph. Fix the failure that its output shows, then run it again.`;
  }
  // A database may have nothing to report.
  if (target.stored) return undefined;
  if (last("loaded")) {
    return `${name} ended without invoking a graph. If it only exports one, set ${nameOf("graph")} to the export's name and ${nameOf("input")} to its input. Otherwise run the file that calls invoke or stream.`;
  }
  if (last("preloaded")) {
    return `${name} ended without invoking a graph, and Superstep did not see it load LangGraph. Run the file that calls invoke or stream, or set ${nameOf("graph")} to an exported graph. A graph in a container, in an edge runtime, or in a process whose NODE_OPTIONS are replaced cannot be observed.`;
  }
  return `No probe attached to ${name}, because it started no Node.js or Python process that kept Superstep's environment variables. Run the graph with node or python on this machine; Bun, Deno and containers cannot be observed.`;
}
