// A task's node, and the names by which users know nodes.
import { printable } from "../common/printable";
import type { GraphShape, SourcePosition } from "../runtime/protocol";
import { END, START, type Task } from "./model";

export type NodeShape = GraphShape["nodes"][number];

// More names than this no longer fit a row of the Call Stack.
const MAX_NAMES = 6;

export function nodeOf({ step, node }: Task): NodeShape | undefined {
  return step.run.graph.nodes.find(({ name }) => name === node);
}

/** The function that `task` runs. */
export function taskSource(task: Task): SourcePosition | undefined {
  const node = nodeOf(task);
  return node?.tools ? task.toolSource : node?.source;
}

export function nodeName(node: string): string {
  return node === START ? "START" : node === END ? "END" : printable(node);
}

/** The subject of a sentence about a router. `label` writes the node's name. */
export function routerName(node: string, label: (node: string) => string = printable): string {
  return `The router after ${node === START ? "START" : label(node)}`;
}

/** Reads `plan + search ×3`. */
export function nodeList(tasks: Task[]): string {
  return atMost(countedNodes(tasks, nodeName)).join(" + ");
}

/** One label for each node of `tasks`, with a count where the node has several: `search ×3`. */
export function countedNodes(tasks: Task[], label: (node: string) => string): string[] {
  const counts = new Map<string, number>();
  for (const { node } of tasks) counts.set(node, (counts.get(node) ?? 0) + 1);
  return [...counts].map(([node, count]) => label(node) + (count > 1 ? ` ×${count}` : ""));
}

/** The first few of `parts`, then how many more there are. */
export function atMost(parts: string[]): string[] {
  return parts.length > MAX_NAMES ? [...parts.slice(0, MAX_NAMES), `${parts.length - MAX_NAMES} more`] : parts;
}
