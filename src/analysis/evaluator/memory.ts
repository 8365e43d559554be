// An edit leaves most functions as they were. What was found out about one is kept while the code that it read is.
import type { FunctionExpression, ModuleSyntax } from "../syntax/syntax";
import { type Import, resolvesAlike } from "./front-end";
import type { Activity, Machine } from "./machine";
import type { Value } from "./values";

/** What a value was computed from: files, imports, and the values of other computations. */
export class Provenance extends Set<string | Import | Provenance> {}

interface Dependencies {
  files: [file: string, syntax: WeakRef<ModuleSyntax>][];
  imports: Import[];
}

const MOST_SETTINGS = 8;
/** In steps. */
const WORTH_REMEMBERING = 100;

function dependenciesOf(m: Machine, provenance: Provenance): Dependencies | undefined {
  const dependencies: Dependencies = { files: [], imports: [] };
  const parts = new Provenance(provenance);
  for (const part of parts) {
    if (part instanceof Provenance) for (const inner of part) parts.add(inner);
    else if (typeof part !== "string") dependencies.imports.push(part);
    else {
      const module = m.modules.get(part);
      if (!module) return undefined;
      dependencies.files.push([part, new WeakRef(module.syntax)]);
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

export class Memory<T> {
  /** By function, then by setting. An edit makes new syntax, so old entries die. */
  private readonly entries = new WeakMap<FunctionExpression, Map<string, { result: T } & Dependencies>>();

  /** `setting` is all else that the result depends on, as text. Without one, nothing is kept. */
  recallOr(m: Machine, action: Value, setting: string | undefined, run: () => [result: T, activity: Activity]): T {
    // Only a module's own function has nothing captured that could differ the next time.
    if (action.kind !== "function" || action.scope.parent || action.self || action.preset || setting === undefined) {
      return run()[0];
    }
    const settings = this.entries.get(action.syntax);
    const known = settings?.get(setting);
    if (known && stillHold(m, known)) return known.result;

    const modulesBefore = m.modules.size;
    const provenance = new Provenance();
    const [result, { work, circumstantial }] = m.gathering(provenance, run);
    const wasCostly = work > WORTH_REMEMBERING || m.modules.size > modulesBefore;
    const dependencies = wasCostly && !circumstantial && dependenciesOf(m, provenance);
    if (dependencies) {
      const others = [...(settings ?? [])].slice(1 - MOST_SETTINGS);
      this.entries.set(action.syntax, new Map(others).set(setting, { result, ...dependencies }));
    }
    return result;
  }
}
