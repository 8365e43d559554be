import path from "node:path";
import type { Note } from "../runtime/handover";
import type { Target } from "./language";
import type { Ending } from "./process";

/** Why no graph was seen in a launch that has ended, and what to do about it. `nameOf` writes a setting's name. */
export function diagnose(
  target: Target,
  notes: Note[],
  { code, signal }: Ending,
  nameOf = (setting: string): string => `"${setting}"`,
): string {
  const last = <Type extends Note["type"]>(type: Type) =>
    notes.findLast((note): note is Note & { type: Type } => note.type === type);
  const name = target.program
    ? path.basename(target.program)
    : (target.module ?? [target.runtimeExecutable, ...target.runtimeArgs].join(" "));

  const refused = last("refused");
  if (refused) return refused.message;
  const threw = last("threw");
  if (threw && code !== 0) {
    return `${name} threw before it invoked a graph: ${threw.message}\nFix that error, then run it again. If a variable such as an API key is missing, set ${nameOf("env")} or ${nameOf("envFile")}.`;
  }
  if (signal) return `${name} was ended by ${signal} before it invoked a graph, so there is nothing to show.`;
  if (code !== 0) {
    return `${name} exited with status ${code} before it invoked a graph. Fix the failure that its output shows, then run it again.`;
  }
  if (last("loaded")) {
    return `${name} ended without invoking a graph. If it only exports one, set ${nameOf("graph")} to the export's name and ${nameOf("input")} to its input. Otherwise run the file that calls invoke or stream.`;
  }
  if (last("preloaded")) {
    return `${name} ended without invoking a graph, and Superstep did not see it load LangGraph. Run the file that calls invoke or stream, or set ${nameOf("graph")} to an exported graph. A graph in a container, in an edge runtime, or in a process whose NODE_OPTIONS are replaced cannot be observed.`;
  }
  return `No probe attached to ${name}, because it started no Node.js or Python process that kept Superstep's environment variables. Run the graph with node or python on this machine; Bun, Deno and containers cannot be observed.`;
}
