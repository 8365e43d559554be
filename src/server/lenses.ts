import type { CodeLens } from "vscode-languageserver";
import type { Graph } from "../analysis/model/graph";
import { inputTemplate } from "../analysis/ide/input-template";
import { unknownsOf } from "../analysis/ide/preview";
import type { Texts } from "../analysis/workspace/texts";
import { isUntitled, type Locations } from "./locations";
import {
  type CommandArguments,
  DEBUG_GRAPH_COMMAND,
  type GraphReference,
  SHOW_GRAPH_COMMAND,
  SHOW_UNKNOWN_COMMAND,
} from "./requests";

export function referenceTo(graph: Graph, locations: Locations): GraphReference {
  const { name, language, exportedAs, span, compilations } = graph;
  return {
    uri: locations.uri(span.file),
    name,
    ...locations.lineOf(span),
    language,
    exportedAs,
    invoked: compilations.some(({ invocations }) => invocations.some((call) => call.span.file === span.file)),
    inputTemplate: inputTemplate(graph),
  };
}

export function lensesOn(graph: Graph, texts: Texts, locations: Locations): CodeLens[] {
  const { start } = locations.range(graph.span);
  const lens = <C extends keyof CommandArguments>(
    title: string,
    command: C,
    argument: CommandArguments[C],
  ): CodeLens => ({
    range: { start, end: start },
    command: { title, command, arguments: [argument] },
  });
  const reference = referenceTo(graph, locations);
  // Each command opens or runs the graph's file.
  if (isUntitled(reference.uri)) return [];
  const unknown = unknownsOf(graph, texts);
  const note = `Only partly understood (${unknown.length} unknown)`;
  return [
    lens("Debug Graph", DEBUG_GRAPH_COMMAND, reference),
    lens("Show Graph", SHOW_GRAPH_COMMAND, reference),
    ...(unknown.length ? [lens(note, SHOW_UNKNOWN_COMMAND, unknown)] : []),
  ];
}
