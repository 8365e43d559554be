// Finds the calls of a finished graph that stand in functions which nothing has called, such as request handlers.
import type { Machine } from "../../interpreter/core/machine";
import type { Graph, Span } from "../../model/graph";
import { contains } from "../../model/span";
import type { Builder } from "../api/builder";
import { stackOf } from "../api/call-stack";
import { anyWord, INVOKES } from "./importers";
import type { UncalledFunctions } from "./uncalled-functions";

/** The variables and properties that hold the graph, and the functions that return it. */
function namesOf(builder: Builder): string[] {
  return [
    builder.variable,
    ...builder.compilations.flatMap(({ names, frame }) => [
      ...names,
      ...stackOf(frame).map((each) => each.function?.name),
    ]),
  ].filter((name) => name !== undefined);
}

/** Runs the functions of the file that seem to call one of these graphs, apart from their nodes and routers. */
export function runCallers(m: Machine, uncalled: UncalledFunctions, builders: Builder[], graphs: Graph[]): void {
  const names = builders.flatMap(namesOf);
  if (names.length === 0) return;
  const mention = anyWord(names);
  const tasks = graphs.flatMap(({ nodes, routers }) => [...nodes, ...routers]);
  const mayCall = (span: Span) => {
    const text = span.file === m.file ? m.textOf(span) : "";
    return (
      INVOKES.test(text) &&
      mention.test(text) &&
      !tasks.some((task) => contains(task.span, span) || contains(span, task.span))
    );
  };
  uncalled.runUntil(mayCall, () => false);
}

function dropsKeys({ complete, channels, nodes }: Graph): boolean {
  const declared = new Set(channels.map(({ name }) => name.text));
  const writes = nodes
    .flatMap(({ outcomes }) => outcomes)
    .flatMap(({ writes, command }) => (command?.parent ? [] : writes));
  return complete.channels && writes.some(({ key, via }) => via === "own" && !declared.has(key.text));
}

/**
 * Matches the text of another file whose calls may not suit the graph. Reading such a file costs as much as the graph
 * itself, so there is no pattern for a graph that any call suits.
 */
export function riskyCalls(graph: Graph): RegExp | undefined {
  const { compilations, nodes, routers, language } = graph;
  // A caller may read a key that is dropped.
  if (dropsKeys(graph)) return INVOKES;
  const tasks = [...nodes, ...routers];
  if (compilations.some(({ saver }) => saver) || tasks.some(({ contextReads }) => contextReads?.length)) return INVOKES;
  return language === "python" && tasks.some(({ isAsync }) => isAsync) ? /\.(invoke|stream)\(/ : undefined;
}
