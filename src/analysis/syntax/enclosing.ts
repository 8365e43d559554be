import type { Span } from "../model/graph";
import { contains } from "../model/span";
import type { Expression, ModuleSyntax, Property, Statement } from "./syntax";

type Part = Expression | Statement | Property;

/** The names of the functions and classes around `span`, outermost first. */
export function enclosingNames({ body }: ModuleSyntax, span: Span): string[] {
  const found = new Map<Span, string>();
  const seen = new Set<object>();
  // No recursion: a chain of calls is nested as deeply as it is long.
  const pending: unknown[] = [body];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null || seen.has(next)) continue;
    seen.add(next);
    for (const [value, name] of "kind" in next ? namedBy(next as Part) : []) {
      const isScope = value?.kind === "function" || value?.kind === "class";
      if (isScope && name !== undefined && contains(value, span)) found.set(value, name);
    }
    const { kind } = next as Partial<Part>;
    if (kind === "function" && !contains(next as Part, span)) continue;
    for (const child of Object.values(next)) pending.push(child);
  }
  return [...found].sort(([a], [b]) => a.start - b.start).map(([, name]) => name);
}

/** The values that `part` gives a name to. A call such as `addNode("a", () => …)` names its other arguments. */
function namedBy(part: Part): [value: ({ kind: string } & Span) | undefined, name: string | undefined][] {
  const text = (key?: { kind: string; value?: unknown }): string | undefined =>
    key?.kind === "constant" && typeof key.value === "string" ? key.value : undefined;
  if (part.kind === "function" || part.kind === "class") return [[part, part.name || undefined]];
  if (part.kind === "call") return part.args.map((argument) => [argument, text(part.args[0])]);
  if (part.kind === "property") return [[part.value, text(part.key)]];
  const isBinding = part.kind === "declare" || part.kind === "assign";
  return isBinding && part.target.kind === "name" ? [[part.value, part.target.name]] : [];
}
