import { printable, type Recording, START, toolsOf } from "../../recording";
import type { Breakpoint } from "../stepping/breakpoints";

/** Why the program did not stop where the user may have expected: names that match nothing that ran. */
export function unusedNames(
  { runs, calls, values }: Recording,
  breakpoints: Breakpoint[],
  stopIn: string[] = [],
): string[] {
  if (runs.length === 0) return [];
  const graphs = [...new Set(runs.map(({ graph }) => graph))];
  const graphNames = new Set(runs.flatMap(({ graph, parent }) => [graph.name, parent?.task?.node ?? graph.name]));
  const nodeNames = new Set(graphs.flatMap(({ nodes }) => nodes.map(({ name }) => name)));
  for (const { steps } of runs) for (const { tasks } of steps) for (const { node } of tasks) nodeNames.add(node);
  for (const call of calls) {
    if (call.kind === "tool") nodeNames.add(call.name);
    for (const { name } of toolsOf(values, call)) nodeNames.add(name);
  }
  nodeNames.delete(START);
  const kinds = calls.some(({ kind }) => kind === "model" || kind === "tool") ? "node or tool" : "node";
  const nodes = breakpoints.filter(({ kind, name }) => kind === "node" && !nodeNames.has(name));
  return [
    ...stopIn
      .filter((name) => !graphNames.has(name))
      .map((name) => `No graph that ran is named \`${name}\`, which "stopIn" lists. These ran: ${list(graphNames)}.`),
    ...nodes.map(
      ({ name }) => `No ${kinds} is named \`${name}\`, so its breakpoint never stopped. There are: ${list(nodeNames)}.`,
    ),
  ].map(printable);
}

function list(names: Set<string>): string {
  return [...names].join(", ");
}
