// Finds the graphs of a file: runs the module, then whichever of its functions it takes to reach each construction.
import type { FrontEnd } from "../../interpreter/core/front-end";
import { Activity, type Frame, Machine, type Sources } from "../../interpreter/core/machine";
import { type Leaf, leavesOf, unknownAt } from "../../interpreter/core/values";
import { interpreter } from "../../interpreter/execution/interpreter";
import { loadModule, type Module } from "../../interpreter/execution/modules";
import type { Graph, Span } from "../../model/graph";
import { contains, spanOf } from "../../model/span";
import type { ModuleSyntax } from "../../syntax/syntax";
import { Builder } from "../api/builder";
import { Compiled } from "../api/compiled";
import { buildersOf, langGraph } from "../api/domain";
import { Assembler } from "./assemble";
import { findUsers, isServed, runUser } from "./importers";
import { Explorer } from "./uncalled-functions";

const MOST_VARIANTS = 8;

/** A `StateGraph` construction in the source. */
interface Site {
  span: Span;
  certain: boolean;
  /** One for each time that it has run. */
  builders: () => Builder[];
  exportedAs?: string;
  /** The export through which other files can reach it: that one, or a class whose method makes it. */
  reachedAs?: string;
}

interface Export {
  name: string;
  value: Leaf;
}

/** What a module exports of its own. An import that is exported again is left out, since reading it loads its module. */
function exportsOf(m: Machine, module: Module): Export[] {
  const { exports } = module.syntax;
  const { bindings } = module.scope;
  const isOwn = (name: string) => bindings.has(name) && !bindings.get(name)?.pending;
  const names =
    exports === "all"
      ? [...bindings.keys()].filter(isOwn)
      : [...exports].flatMap(([name, local]) => (local.kind === "name" && isOwn(local.name) ? name : []));
  const span = { file: m.file, start: 0, end: 0 };
  const found = m.attempt(new Activity("import"), () => {
    const whole = module.whole(m);
    if (whole.kind === "object") names.push(...whole.entries.keys());
    return names.flatMap((name) => leavesOf(module.member(m, name, span)).map((value) => ({ name, value })));
  });
  return found ?? [];
}

function exportedName(exports: Export[], builders: Builder[]): string | undefined {
  const makers = new Set<unknown>();
  for (const made of builders.flatMap((builder) => [builder, ...builder.compilations])) {
    for (let frame: Frame | undefined = made.frame; frame; frame = frame.caller) makers.add(frame.function);
  }
  return (
    exports.find(({ value }) => value instanceof Compiled && builders.includes(value.builder)) ??
    exports.find(({ value }) => value instanceof Builder && builders.includes(value)) ??
    exports.find(({ value }) => value.kind === "function" && makers.has(value.syntax))
  )?.name;
}

function unreached(m: Machine, span: Span): Graph {
  return {
    name: "graph",
    language: m.frontEnd.language,
    span: spanOf(span),
    channels: [],
    nodes: [],
    edges: [],
    routers: [],
    compilations: [],
    complete: { channels: false, nodes: false, edges: false },
    unknown: [unknownAt(span, "The code that leads to this graph could not be followed")],
  };
}

/** Everything but the numbering of subjects, and what is done with the graph once it is compiled. */
function shapeOf({ channels, nodes, edges, routers }: Graph): string {
  return JSON.stringify([channels, nodes, edges, routers], (key, value: unknown) =>
    ["subject", "literal", "subgraph"].includes(key) || (key === "origin" && typeof value === "object")
      ? undefined
      : value,
  );
}

/** One graph stands for a construction that ran several times: the one that is best understood. */
function representative(graphs: Graph[]): Graph | undefined {
  if (graphs.length <= 1) return graphs[0];
  const shapes = new Map<string, Graph>();
  for (const graph of graphs.toSorted((a, b) => a.unknown.length - b.unknown.length)) {
    const shape = shapeOf(graph);
    const twin = shapes.get(shape);
    shapes.set(shape, twin ? { ...twin, compilations: [...twin.compilations, ...graph.compilations] } : graph);
  }
  const [first, ...variants] = shapes.values();
  return first && variants.length > 0
    ? { ...first, variants, unknown: variants.find(({ unknown }) => unknown.length > 0)?.unknown ?? [] }
    : first;
}

/** Whether it pauses, may have no checkpointer, and is invoked elsewhere if at all. */
function mayLackCheckpointer(graph: Graph): boolean {
  const pauses = ({ nodes }: Graph): boolean =>
    nodes.some(({ interrupts, subgraph }) => interrupts.length > 0 || (subgraph && pauses(subgraph)));
  return graph.compilations.some(
    ({ checkpointer, invocations, staticInterrupts }) =>
      checkpointer !== "yes" && invocations.length === 0 && (staticInterrupts.length > 0 || pauses(graph)),
  );
}

/** The function with which the run that made it began. */
function startOf({ frame }: Builder): Frame {
  let outermost = frame;
  while (outermost.caller?.function) outermost = outermost.caller;
  return outermost;
}

/** It was built from arguments, or by an instance, that nobody gave. */
function isBlind(builder: Builder): boolean {
  const { function: start, closure } = startOf(builder);
  return (
    builder.birth.activity.kind === "call" && Boolean(start?.parameters.length || (start?.receiver && closure?.isClass))
  );
}

function preferring(builders: Builder[], isBetter: (builder: Builder) => boolean): Builder[] {
  return builders.some(isBetter) ? builders.filter(isBetter) : builders;
}

/** Reaches each construction, and then each `compile`, with what the file itself has. */
function buildAll(m: Machine, explorer: Explorer, sites: Site[]): void {
  for (const site of sites) {
    explorer.explore(
      (span) => contains(span, site.span),
      () => site.builders().some(({ cutShort }) => !cutShort),
    );
  }
  explorer.explore(
    (span) => m.frontEnd.building.test(m.textOf(span)),
    () => !sites.some(isUnfinished),
  );
}

function isUnfinished(site: Site): boolean {
  const builders = site.builders();
  return builders.length > 0 && builders.every(({ compilations }) => compilations.length === 0);
}

function assembleAll(m: Machine, sites: Site[]): Map<Site, Graph | undefined> {
  const assembler = new Assembler(m);
  const graphAt = ({ span, certain, builders, exportedAs }: Site) => {
    const whole = preferring(builders(), ({ cutShort }) => !cutShort);
    const informed = preferring(whole, (builder) => !isBlind(builder) || startOf(builder).function?.file !== m.file);
    const chosen = preferring(informed, (builder) => !isBlind(builder));
    const graph = representative(chosen.slice(0, MOST_VARIANTS).flatMap((builder) => assembler.graphOf(builder) ?? []));
    const unread =
      chosen.length > MOST_VARIANTS
        ? [unknownAt(span, `It is built ${chosen.length} times, and only the first ${MOST_VARIANTS} are read`)]
        : [];
    if (graph) return { ...graph, unknown: [...graph.unknown, ...unread], exportedAs };
    return certain ? unreached(m, span) : undefined;
  };
  return new Map(sites.map((site) => [site, graphAt(site)]));
}

/** Runs the files that import these graphs, and tells whether they built anything. */
function consultUsers(m: Machine, explorer: Explorer, sites: Site[]): boolean {
  const exported = sites.filter(({ reachedAs }) => reachedAs);
  if (exported.length === 0) return false;
  const builders = () => exported.flatMap((site) => site.builders());
  const progress = () =>
    builders()
      .map((builder) => [builder.compilations.length, builder.nodes.length, builder.edges.length])
      .join();
  const before = progress();
  const { users, exhaustive } = findUsers(
    m,
    exported.flatMap(({ reachedAs }) => reachedAs ?? []),
  );
  // One user may import another.
  for (const { file } of users) if (!m.modules.has(file)) m.entries.add(file);
  for (const user of users) runUser(m, explorer, user);
  // A builder that no file of the project compiles is for a server to compile as it is.
  const served = sites.flatMap((site) => (site.exportedAs ? site.builders() : []));
  for (const builder of served) builder.handedOver ||= exhaustive && users.length === 0;
  return progress() !== before;
}

export const discoverGraphs = (m: Machine, syntax: ModuleSyntax) => readGraphs(m.frontEnd, m.sources, syntax);

/** One graph for each `StateGraph` construction in the module. */
export function readGraphs(frontEnd: FrontEnd, sources: Sources, syntax: ModuleSyntax): Graph[] {
  if (syntax.constructions.length === 0) return [];
  const m = new Machine(frontEnd, sources, syntax.file, interpreter, langGraph);
  const module = loadModule(m, syntax);
  const explorer = new Explorer(m);
  const sites = syntax.constructions.map((site): Site => ({
    ...site,
    builders: () => buildersOf(m).filter(({ span }) => contains(span, site.span) && contains(site.span, span)),
  }));
  buildAll(m, explorer, sites);
  const exports = exportsOf(m, module);
  for (const site of sites) {
    site.exportedAs = exportedName(exports, site.builders());
    site.reachedAs =
      site.exportedAs ?? exports.find(({ value }) => value.kind === "class" && contains(value.syntax, site.span))?.name;
  }
  consultUsers(m, explorer, sites.filter(isUnfinished));
  let graphs = assembleAll(m, sites);
  const needy = sites.filter((site) => {
    const graph = graphs.get(site);
    if (!graph) return false;
    return (graph.unknown.length > 0 && site.builders().every(isBlind)) || (mayLackCheckpointer(graph) && !isServed(m));
  });
  if (consultUsers(m, explorer, needy)) graphs = assembleAll(m, sites);
  return [...graphs.values()].filter((graph) => graph !== undefined);
}
