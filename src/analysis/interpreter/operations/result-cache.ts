// An edit leaves most code as it was. What was found out about a part is kept while the code that it read is.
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

const MOST_SETTINGS = 8;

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

function stillHold({ sources }: Machine, { files, imports }: Dependencies): boolean {
  return (
    imports.every((before) => resolvesAlike(before, sources.resolve(before.specifier, before.from))) &&
    files.every(([file, before]) => sources.load(file) === before.deref())
  );
}

/** A module's own function, which has nothing captured that could differ the next time. */
export function ownFunction(action: Value): Span | undefined {
  return action.kind === "function" && !action.scope.parent && !action.self && !action.preset
    ? action.syntax
    : undefined;
}

export class Memory<T> {
  /** By syntax, then by setting. An edit makes new syntax, so old entries die. */
  private readonly entries = new WeakMap<Span, Map<string, { result: T } & Dependencies>>();

  /** What took fewer steps than `leastWork` is not worth its memory. */
  constructor(private readonly leastWork = 100) {}

  /**
   * `setting` is all else that the result depends on, as text. Without it or `syntax`, nothing is kept.
   * `run` tells whether its result depends on no more than those and the code that it read.
   */
  recallOr(m: Machine, syntax: Span | undefined, setting: string | undefined, run: () => [T, lasts: boolean]): T {
    if (!syntax || setting === undefined) return run()[0];
    const settings = this.entries.get(syntax);
    const known = settings?.get(setting);
    if (known && stillHold(m, known)) {
      for (const [file] of known.files) m.provenance.add(file);
      for (const found of known.imports) m.provenance.add(found);
      return known.result;
    }

    const { work, modules } = m;
    const { size } = modules;
    const provenance = new Provenance();
    m.provenance.add(provenance);
    const [result, lasts] = m.gathering(provenance, run);
    const wasCostly = m.work - work >= this.leastWork || modules.size > size;
    const dependencies = wasCostly && lasts && dependenciesOf(m, provenance);
    if (dependencies) {
      const others = [...(settings ?? [])].slice(1 - MOST_SETTINGS);
      this.entries.set(syntax, new Map(others).set(setting, { result, ...dependencies }));
    }
    return result;
  }
}
