// From what a file exports to a graph that can be invoked.
import path from "node:path";
import type { Invocation } from "../../handover";
import { isCompiledGraph } from "../seam/internals";

export type Config = Record<string, unknown>;

/** The export cannot be invoked. The message says what to do. */
export class Refusal extends Error {}

/** A compiled graph. */
export interface Engine {
  checkpointer?: unknown;
  store?: unknown;
  getState(config: Config): Promise<{ next: string[] }>;
}

export interface Found {
  /** What to invoke: the compiled graph, or an agent around it. */
  graph: { invoke(input: unknown, config: Config): Promise<unknown> };
  engine: Engine;
}

/** All that tells the kinds of export apart. */
export interface Candidate {
  invoke?: unknown;
  compile?: () => unknown;
  graph?: Candidate;
  bound?: Candidate;
}

export async function findGraph(
  namespace: Record<string, unknown>,
  { file, graph: name, context, settings }: Invocation,
  config: Config,
): Promise<Found> {
  const setting = settings?.graph ?? '"graph"';
  const exported = exportsOf(namespace);
  if (!(name in exported)) {
    const names = Object.keys(exported).map((other) => `"${other}"`);
    const advice = names.length ? `Set ${setting} to one of its exports: ${names.join(", ")}.` : "Export the graph.";
    throw new Refusal(`${path.basename(file)} does not export "${name}". ${advice}`);
  }
  let value = await exported[name];
  if (typeof value === "function" && !isClass(value)) {
    // LangGraph's own server gives a factory these two arguments.
    const runtime = { accessContext: "threads.create_run", executionRuntime: { context } };
    value = await (value as (config: Config, runtime: object) => unknown)(config, runtime);
  }
  const found = recognise(value as Candidate | undefined);
  if (found) return found;
  throw new Refusal(
    `"${name}" in ${path.basename(file)} is not a graph. Set ${setting} to the export of a compiled graph, a StateGraph, an agent, or a function that returns one.`,
  );
}

/** Node shows CommonJS as a default export, with only those names that it can find in the text. */
export function exportsOf(namespace: Record<string, unknown>): Record<string, unknown> {
  const { __esModule, "module.exports": _whole, ...named } = namespace;
  const inner = named.default as Record<string, unknown> | undefined;
  if (!inner || Object.getPrototypeOf(inner) !== Object.prototype || "invoke" in inner) return named;
  const { default: _inner, ...others } = named;
  return { ...inner, ...others };
}

export function recognise(value: Candidate | undefined): Found | undefined {
  if (typeof value?.invoke === "function") {
    const engine = [value, value.graph, value.bound].find(isCompiledGraph) as Engine | undefined;
    return engine && { graph: value as Found["graph"], engine };
  }
  if (typeof value?.compile === "function") return recognise(value.compile() as Candidate);
  return value?.graph && value.graph !== value ? recognise(value.graph) : undefined;
}

function isClass(value: object): boolean {
  return /^class\b/.test(Function.prototype.toString.call(value));
}
