// Finds the graphs of a file: runs the module, then whichever of its functions it takes to reach each construction.
import type { Graph, Span } from "../model";
import { contains, type ModuleSyntax, spanOf } from "../syntax/syntax";
import { Assembler } from "./assemble";
import { Builder, Compiled } from "./builder";
import { blindCall, returnsOf } from "./calls";
import { leavesOf } from "./choices";
import { classMember, instantiateBlindly } from "./classes";
import { Activity, type Frame, type Machine } from "./machine";
import { loadModule, type Module, runWhole } from "./modules";
import { type ClassValue, type FunctionValue, type ObjectValue, unknownAt, type Value } from "./values";

const MOST_CALLERS = 3;
const MOST_VARIANTS = 8;

/** A function or method that no code has called yet, or a class that has not been instantiated. */
interface Root {
  span: Span;
  name?: string;
  run(): void;
}

class Discovery {
  private readonly tried = new Set<Span>();

  constructor(private readonly m: Machine) {}

  private call(span: Span, find: () => Value | undefined): void {
    const { m } = this;
    const activity = new Activity("call");
    runWhole(m, activity, span, () => {
      const callee = find();
      if (callee?.kind !== "function") return;
      const [first] = callee.syntax.parameters.slice(callee.syntax.receiver === "first" ? 1 : 0);
      activity.mayBeNode = /state/i.test(
        first ? m.textOf(first.target) + m.textOf(first.annotation ?? first.target) : "",
      );
      returnsOf(callee, blindCall(m, span));
    });
  }

  private instanceOf(type: ClassValue): ObjectValue | undefined {
    const { m } = this;
    if (!m.instances.has(type)) runWhole(m, new Activity("call"), type.syntax, () => instantiateBlindly(m, type));
    return m.instances.get(type);
  }

  private rootsOf(value: FunctionValue | ClassValue): Root[] {
    const { m } = this;
    const { syntax } = value;
    if (value.kind === "function") {
      if (value.scope.isClass || m.called.has(value.syntax)) return [];
      return [{ span: syntax, name: syntax.name, run: () => this.call(syntax, () => value) }];
    }
    const methods = value.syntax.members.flatMap((member): Root[] => {
      const { name, value: method, role } = member;
      if (role === "field" || !method || name.name === m.frontEnd.constructorName) return [];
      if (method.kind === "function" && m.called.has(method)) return [];
      const run = () => {
        const self = this.instanceOf(value) ?? value;
        if (method.kind !== "function" || !m.called.has(method))
          this.call(member, () => classMember(m, value, name.name, self, name));
      };
      return [{ span: member, name: name.name, run }];
    });
    return [{ span: syntax, name: syntax.name, run: () => this.instanceOf(value) }, ...methods];
  }

  private roots(): Root[] {
    const roots = [...this.m.defined.values()].flatMap((value) => this.rootsOf(value));
    return roots.filter(({ span }) => !this.tried.has(span));
  }

  /** Runs the callers of `root` first, since they know its arguments. */
  private run(root: Root, done: () => boolean, depth = 0): void {
    this.tried.add(root.span);
    const mention = root.name && new RegExp(`(?<![\\w$])${root.name.replace(/\W/g, ".")}\\(`);
    for (const caller of mention && depth < MOST_CALLERS ? this.roots() : []) {
      if (contains(caller.span, root.span) || contains(root.span, caller.span) || this.tried.has(caller.span)) continue;
      if (mention && mention.test(this.m.textOf(caller.span)) && !done()) this.run(caller, done, depth + 1);
    }
    if (!done()) root.run();
  }

  /** Runs the functions that `wanted` picks, outermost first, until `done`. */
  explore(wanted: (span: Span) => boolean, done: () => boolean): void {
    while (!done()) {
      const root = this.roots().find(({ span }) => wanted(span));
      if (!root) return;
      this.run(root, done);
    }
  }
}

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

export function discoverGraphs(m: Machine, syntax: ModuleSyntax): Graph[] {
  if (syntax.constructions.length === 0) return [];
  const module = loadModule(m, syntax);
  const discovery = new Discovery(m);
  const builtAt = (site: Span) => m.builders.filter(({ span }) => contains(span, site) && contains(site, span));
  for (const { span: site } of syntax.constructions) {
    discovery.explore(
      (span) => contains(span, site),
      () => builtAt(site).length > 0,
    );
  }
  discovery.explore(
    (span) => m.frontEnd.building.test(m.textOf(span)),
    () =>
      syntax.constructions.every(
        ({ span }) => builtAt(span).length === 0 || builtAt(span).some(({ compilations }) => compilations.length > 0),
      ),
  );
  const assembler = new Assembler(m);
  const sites = syntax.constructions.map((site) => ({ ...site, builders: builtAt(site.span).slice(0, MOST_VARIANTS) }));
  return sites.flatMap(({ span, certain, builders }) => {
    const graph = representative(builders.flatMap((builder) => assembler.graphOf(builder) ?? []));
    if (!graph) return certain ? unreached(m, span) : [];
    return { ...graph, exportedAs: exportedName(m, module, builders) };
  });
}
