import type { ChannelShape, GraphShape, SourcePosition } from "../../protocol";
import { sourceOf, unwrap } from "../sources";
import { functionName } from "../values/reflect";
import { mergeKind, stateChannels } from "./channels";
import { isCompiledGraph, WRAPPED, type Channel, type Pregel, type Runnable } from "./internals";

/** The name that the program gave the graph, if any. */
export function graphName({ name, config }: Pregel): string | undefined {
  return name && name !== "LangGraph" ? name : config?.runName;
}

/** Identifies a compiled graph. The copies that `withConfig` makes share it. */
export function identityOf(graph: object): object {
  return (graph as Partial<Pregel>).nodes ?? graph;
}

/** The user's function inside the runnables that LangGraph wraps around it. A `ToolNode` has one for each tool. */
export function functionsOf(runnable: Runnable | undefined): unknown[] {
  if (!runnable) return [];
  if (Array.isArray(runnable.tools)) return runnable.tools.flatMap(functionsOf);
  if (runnable.func) return [unwrap(runnable.func, WRAPPED)];
  // A tool may be a class of the user's.
  return runnable._call ? [runnable._call] : functionsOf(runnable.bound ?? runnable.first);
}

function toolsOf(runnable: Runnable | undefined): Runnable[] | undefined {
  if (Array.isArray(runnable?.tools)) return runnable.tools;
  return runnable && !runnable.func ? toolsOf(runnable.bound ?? runnable.first) : undefined;
}

export function firstSource(runnable: Runnable | undefined): SourcePosition | undefined {
  return functionsOf(runnable).map(sourceOf).find(Boolean);
}

export function subgraphOf({ builder }: Pregel, node: string): Pregel | undefined {
  const runnable = builder?.nodes[node]?.runnable;
  return [runnable, runnable?.bound].find(isCompiledGraph) as Pregel | undefined;
}

export function graphShape(pregel: Pregel, name: string, ancestors: Pregel[] = []): GraphShape {
  const { builder } = pregel;
  const nodes = Object.keys(builder?.nodes ?? pregel.nodes).map((node) => {
    const declared = builder?.nodes[node];
    const subgraph = subgraphOf(pregel, node) ?? declared?.subgraphs?.find((graph) => graph.nodes);
    const inner =
      subgraph && !ancestors.includes(subgraph)
        ? graphShape(subgraph, graphName(subgraph) ?? node, [...ancestors, pregel])
        : undefined;
    const source = firstSource(declared?.runnable ?? pregel.nodes[node]?.bound) ?? inner?.nodes[0]?.source;
    const tools = toolsOf(declared?.runnable)?.map((tool) => ({ name: String(tool.name), source: firstSource(tool) }));
    return { name: node, source, ends: declared?.ends, defer: declared?.defer, subgraph: inner, tools };
  });
  return {
    name,
    channels: stateChannels(pregel).map((channel) => channelShape(pregel, channel)),
    nodes,
    edges: [...(builder?.edges ?? []), ...(builder?.waitingEdges ?? [])].map(([from, to]) => ({
      from: [from].flat(),
      to,
    })),
    routers: Object.entries(builder?.branches ?? {}).flatMap(([from, branches]) =>
      Object.values(branches).map(({ path, ends }) => ({
        from,
        to: ends && [...new Set(Object.values(ends))],
        source: firstSource(path),
      })),
    ),
  };
}

function channelShape({ builder, channels }: Pregel, name: string): ChannelShape {
  const channel = channels[name] as Channel;
  const reducer = channel.operator ?? channel.reducer;
  const declaredIn = (schema: object | undefined) => !schema || Object.hasOwn(schema, name);
  const input = declaredIn(builder?._inputDefinition);
  const output = declaredIn(builder?._outputDefinition);
  return {
    name,
    merge: mergeKind(channel),
    reducer: reducer ? { name: functionName(reducer) || "reducer", source: sourceOf(reducer) } : undefined,
    input,
    output,
    private: !input && !output,
  };
}
