// An edit leaves most nodes as they were. What a function does is kept for as long as the code that it read is.
import type { Behaviour } from "../model";
import type { FunctionExpression, ModuleSyntax } from "../syntax/syntax";
import { type Import, resolvesAlike } from "./front-end";
import type { Machine } from "./machine";
import type { FunctionValue } from "./values";

/** What a value was computed from: files, imports, and the values of other computations. */
export class Provenance extends Set<string | Import | Provenance> {}

interface Memory {
  behaviour: Behaviour;
  files: [file: string, syntax: WeakRef<ModuleSyntax>][];
  imports: Import[];
}

/** By function, then by all else that the behaviour depends on. An edit makes new syntax, so old entries die. */
const remembered = new WeakMap<FunctionExpression, Map<string, Memory>>();

const MOST_SETTINGS = 8;

export function recall({ sources }: Machine, { syntax }: FunctionValue, setting: string): Behaviour | undefined {
  const known = remembered.get(syntax)?.get(setting);
  const holds =
    known?.imports.every((before) => resolvesAlike(before, sources.resolve(before.specifier, before.from))) &&
    known.files.every(([file, before]) => sources.load(file) === before.deref());
  return holds ? known?.behaviour : undefined;
}

export function remember(
  m: Machine,
  { syntax }: FunctionValue,
  setting: string,
  behaviour: Behaviour,
  provenance: Provenance,
): void {
  const memory: Memory = { behaviour, files: [], imports: [] };
  const parts = new Provenance(provenance);
  for (const part of parts) {
    if (part instanceof Provenance) for (const inner of part) parts.add(inner);
    else if (typeof part !== "string") memory.imports.push(part);
    else {
      const module = m.modules.get(part);
      if (!module) return;
      memory.files.push([part, new WeakRef(module.syntax)]);
    }
  }
  const others = [...(remembered.get(syntax) ?? [])].slice(1 - MOST_SETTINGS);
  remembered.set(syntax, new Map(others).set(setting, memory));
}
