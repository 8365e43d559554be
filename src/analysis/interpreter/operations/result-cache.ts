// Caches the analysis of a node, router or reducer until a file or import that it read changes.
import type { Span } from "../../model/graph";
import type { ModuleSyntax } from "../../syntax/syntax";
import { type Import, resolvesAlike } from "../core/front-end";
import type { Machine } from "../core/machine";
import { Provenance } from "../core/provenance";
import type { Value } from "../core/values";

interface Dependencies {
  files: [file: string, syntax: WeakRef<ModuleSyntax>][];
  imports: Import[];
}

/**
 * Results kept for one function. A function is rarely used in more graphs, and old keys would pile up during editing.
 */
const MAX_CACHE_KEYS = 8;

function dependenciesOf(m: Machine, provenance: Provenance): Dependencies | undefined {
  const dependencies: Dependencies = { files: [], imports: [] };
  const parts = new Provenance(provenance);
  for (const part of parts) {
    if (part instanceof Provenance) for (const inner of part) parts.add(inner);
    else if (typeof part !== "string") dependencies.imports.push(part);
    else {
      const syntax = m.sources.load(part);
      if (typeof syntax === "string") return undefined;
      dependencies.files.push([part, new WeakRef(syntax)]);
    }
  }
  return dependencies;
}

function areUnchanged({ sources }: Machine, { files, imports }: Dependencies): boolean {
  return (
    imports.every((before) => resolvesAlike(before, sources.resolve(before.specifier, before.from))) &&
    files.every(([file, before]) => sources.load(file) === before.deref())
  );
}

/**
 * The syntax of a top-level function. Only those are cached, since they capture nothing that could differ next time.
 */
export function topLevelFunction(action: Value): Span | undefined {
  return action.kind === "function" && !action.scope.parent && !action.self && !action.preset
    ? action.syntax
    : undefined;
}

export class ResultCache<T> {
  /** By syntax, then by key. An edit makes new syntax, so old entries are garbage collected. */
  private readonly entries = new WeakMap<Span, Map<string, { result: T } & Dependencies>>();

  /** A result that took fewer than `minWork` steps is about as quick to recompute as to validate, so is not cached. */
  constructor(private readonly minWork = 100) {}

  /**
   * `cacheKey` describes everything else that the result depends on. Without it or `syntax`, nothing is cached. `run`
   * also returns whether its result depends only on those two and on the code that it read.
   */
  getOrCompute(
    m: Machine,
    syntax: Span | undefined,
    cacheKey: string | undefined,
    run: () => [T, isCacheable: boolean],
  ): T {
    if (!syntax || cacheKey === undefined) return run()[0];
    const byKey = this.entries.get(syntax);
    const known = byKey?.get(cacheKey);
    if (known && areUnchanged(m, known)) {
      for (const [file] of known.files) m.provenance.add(file);
      for (const found of known.imports) m.provenance.add(found);
      return known.result;
    }

    const { work, modules } = m;
    const { size } = modules;
    const provenance = new Provenance();
    m.provenance.add(provenance);
    const [result, isCacheable] = m.withProvenance(provenance, run);
    const wasCostly = m.work - work >= this.minWork || modules.size > size;
    const dependencies = wasCostly && isCacheable && dependenciesOf(m, provenance);
    if (dependencies) {
      const others = [...(byKey ?? [])].slice(1 - MAX_CACHE_KEYS);
      this.entries.set(syntax, new Map(others).set(cacheKey, { result, ...dependencies }));
    }
    return result;
  }
}
