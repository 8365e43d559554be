import type { DebugProtocol } from "@vscode/debugprotocol";
import { nodeName, printable, START } from "../../recording";
import type { GraphShape } from "../../runtime/protocol";
import type { Frame } from "../stepping/positions";
import type { GeneratedSources } from "./generated-sources";

const HEADING = ["An outline of the graph, shown because the source is in a library or is not on this machine.", ""];

/**
 * Generated sources, with one line for each node. Every frame needs a source: VS Code does not select one that has
 * none, and so shows no variables for it.
 */
export class Outlines {
  constructor(private readonly sources: GeneratedSources) {}

  /** The line, counted from 1, of the node that `frame` is at. */
  place({ position: { run, last, next, halt }, task }: Frame): { source: DebugProtocol.Source; line: number } {
    const { graph } = run;
    const nodes = [START, ...graph.nodes.map(({ name }) => name).filter((name) => name !== START)];
    const text = [...HEADING, ...nodes.map((node) => describe(graph, node)), "END", ""].join("\n");
    const node = (task ?? (next ?? (halt && last))?.tasks[0])?.node;
    const index = node === undefined && !halt ? nodes.length : Math.max(nodes.indexOf(node ?? START), 0);
    return {
      source: this.sources.add(`${printable(graph.name)} (outline)`, text),
      line: HEADING.length + index + 1,
    };
  }
}

function describe({ nodes, edges, routers }: GraphShape, node: string): string {
  const choices = [
    ...edges.filter(({ from }) => from.includes(node)).map(({ to }) => [to]),
    ...routers.filter(({ from }) => from === node).map(({ to }) => to ?? ["(any node)"]),
    nodes.find(({ name }) => name === node)?.ends ?? [],
  ];
  const targets = choices.filter((names) => names.length > 0).map((names) => names.map(nodeName).join(" or "));
  return targets.length > 0 ? `${nodeName(node)} → ${targets.join(", ")}` : nodeName(node);
}
