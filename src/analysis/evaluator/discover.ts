// Finds the graphs of a file: runs the module, then whichever of its functions it takes to reach each construction.
import type { Graph, Span } from "../model";
import { contains, type ModuleSyntax, spanOf } from "../syntax/syntax";
import { Assembler } from "./assemble";
import { Builder } from "./builder";

import { leavesOf } from "./choices";
import { Compiled } from "./compiled";
import { Explorer } from "./explorer";
import { Activity, type Frame, type Machine } from "./machine";
import { loadModule, type Module } from "./modules";
import { findUsers, runUser } from "./users";
import { unknownAt } from "./values";

const MOST_VARIANTS = 8;

function exportedName(m: Machine, module: Module, builders: Builder[]): string | undefined {
  const { exports, value } = module.syntax;
  const makers = new Set<unknown>();
  for (const builder of builders)
    for (let frame: Frame | undefined = builder.frame; frame; frame = frame.caller) makers.add(frame.function);
  const names = [...(exports === "all" ? module.scope.bindings : exports)].flatMap(([name, source]) => {
    if (!("kind" in source)) return source.pending ? [] : name;
    // An import that is exported again is not this file's graph, and reading it would load its module.
    const local = source.kind === "name" ? module.scope.bindings.get(source.name) : undefined;
    return local && !local.pending ? name : [];
  });
  const span = { file: m.file, start: 0, end: 0 };
  const found = m.attempt(new Activity("import"), () => {
    const whole = value && module.whole(m);
    if (whole?.kind === "object") names.push(...whole.entries.keys());
    return names.flatMap((name) => leavesOf(module.member(m, name, span)).map((leaf) => ({ name, leaf })));
  });
  return (
    found?.find(({ leaf }) => leaf instanceof Compiled && builders.includes(leaf.builder)) ??
    found?.find(({ leaf }) => leaf instanceof Builder && builders.includes(leaf)) ??
    found?.find(({ leaf }) => leaf.kind === "function" && makers.has(leaf.syntax))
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
    key === "subject" || key === "subgraph" ? undefined : value,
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

/** Whether the files that use a graph can say more about it than its own does. */
function dependsOnUsers(graph: Graph, builders: Builder[]): boolean {
  const pauses = (inner: Graph): boolean =>
    inner.nodes.some((node) => node.interrupts.length > 0 || (node.subgraph && pauses(node.subgraph)));
  const mayLackCheckpointer = graph.compilations.some(
    ({ checkpointer, invocations, staticInterrupts }) =>
      checkpointer === "no" && invocations.length === 0 && (staticInterrupts.length > 0 || pauses(graph)),
  );
  const guessed = graph.unknown.length > 0 && builders.every(isBlind);
  return graph.compilations.length === 0 || mayLackCheckpointer || guessed;
}

/** It was built from arguments that nobody gave. */
function isBlind({ birth, frame }: Builder): boolean {
  let outermost = frame;
  while (outermost.caller?.function) outermost = outermost.caller;
  return birth.activity.kind === "call" && Boolean(outermost.function?.parameters.length);
}

function preferring(builders: Builder[], isBetter: (builder: Builder) => boolean): Builder[] {
  return builders.some(isBetter) ? builders.filter(isBetter) : builders;
}

export function discoverGraphs(m: Machine, syntax: ModuleSyntax): Graph[] {
  if (syntax.constructions.length === 0) return [];
  const module = loadModule(m, syntax);
  const explorer = new Explorer(m);
  const builtAt = (site: Span) => m.builders.filter(({ span }) => contains(span, site) && contains(site, span));
  for (const { span: site } of syntax.constructions) {
    explorer.explore(
      (span) => contains(span, site),
      () => builtAt(site).some(({ cutShort }) => !cutShort),
    );
  }
  explorer.explore(
    (span) => m.frontEnd.building.test(m.textOf(span)),
    () =>
      syntax.constructions
        .map(({ span }) => builtAt(span))
        .every((builders) => builders.length === 0 || builders.some(({ compilations }) => compilations.length > 0)),
  );
  const assemble = () => {
    const assembler = new Assembler(m);
    return syntax.constructions.flatMap(({ span, certain }) => {
      const all = preferring(builtAt(span), ({ cutShort }) => !cutShort);
      const builders = preferring(all, (builder) => !isBlind(builder)).slice(0, MOST_VARIANTS);
      const graph = representative(builders.flatMap((builder) => assembler.graphOf(builder) ?? []));
      if (!graph) return certain ? { graph: unreached(m, span), builders } : [];
      return { graph: { ...graph, exportedAs: exportedName(m, module, all) }, builders };
    });
  };
  let found = assemble();
  const needy = found.filter(({ graph, builders }) => graph.exportedAs && dependsOnUsers(graph, builders));
  if (needy.length > 0) {
    const { users, exhaustive } = findUsers(
      m,
      needy.flatMap(({ graph }) => graph.exportedAs ?? []),
    );
    for (const user of users) runUser(m, explorer, user);
    // A builder that no file of the project compiles is for a server to compile as it is.
    for (const builder of needy.flatMap(({ builders }) => builders))
      builder.handedOver = exhaustive && users.length === 0;
    found = assemble();
  }
  return found.map(({ graph }) => graph);
}
