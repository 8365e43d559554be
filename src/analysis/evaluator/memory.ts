// An edit leaves most nodes as they were. What a function does is kept for as long as the modules that it reaches are.
import type { Behaviour } from "../model";
import type { FunctionExpression, ModuleSyntax } from "../syntax/syntax";
import type { Machine } from "./machine";
import { type Module, resolvedAs } from "./modules";
import type { FunctionValue } from "./values";

interface Dependency {
  file: string;
  syntax: WeakRef<ModuleSyntax>;
  imports: [specifier: string, resolved: string][];
}

/** By function, then by all else that the behaviour depends on. An edit makes new syntax, so old entries die. */
const remembered = new WeakMap<FunctionExpression, Map<string, { behaviour: Behaviour; dependencies: Dependency[] }>>();

const MOST_SETTINGS = 8;

function stillHolds(m: Machine, { file, syntax, imports }: Dependency): boolean {
  const { host } = m.sources;
  return (
    m.sources.load(file) === syntax.deref() &&
    imports.every(([specifier, resolved]) => resolvedAs(m.frontEnd.resolve(specifier, file, host)) === resolved)
  );
}

export function recall(m: Machine, { syntax }: FunctionValue, setting: string): Behaviour | undefined {
  const known = remembered.get(syntax)?.get(setting);
  return known?.dependencies.every((dependency) => stillHolds(m, dependency)) ? known.behaviour : undefined;
}

export function remember(m: Machine, { syntax, scope }: FunctionValue, setting: string, behaviour: Behaviour): void {
  const modules = new Set<Module>([scope.module]);
  for (const { imports } of modules) {
    for (const file of imports.values()) {
      const module = m.modules.get(file);
      if (module) modules.add(module);
    }
  }
  const dependencies = [...modules].map((module) => ({
    file: module.syntax.file,
    syntax: new WeakRef(module.syntax),
    imports: [...module.imports],
  }));
  const others = [...(remembered.get(syntax) ?? [])].slice(1 - MOST_SETTINGS);
  remembered.set(syntax, new Map(others).set(setting, { behaviour, dependencies }));
}
