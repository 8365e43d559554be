// Parses a file, lowers it, and finds its `StateGraph` constructions.
import { spanOf } from "../../../model/span";
import { possibleConstructions, prebuiltConstructions } from "../../../syntax/constructions";
import type { Expression, ModuleSyntax } from "../../../syntax/syntax";
import { Source } from "./source";
import { lowerBlock } from "./statements";
import { parse } from "./tree";

function isConstructor(source: Source, callee: Expression): boolean {
  if (callee.kind === "name") return source.constructors.has(callee.name);
  if (callee.kind === "member") return callee.key.kind === "constant" && callee.key.value === "StateGraph";
  const isGeneric = callee.kind === "call" && callee.callee.kind === "name" && callee.callee.name === "<generic>";
  const head = isGeneric ? callee.args[0] : undefined;
  return head !== undefined && head.kind !== "spread" && isConstructor(source, head);
}

export function lowerModule(file: string, text: string): ModuleSyntax {
  const source = new Source(file, text);
  const { root, errors } = parse(text);
  const body = source.variables.declareIn(lowerBlock(source, root));
  const certain = /\b(from|import)\s+langgraph\b/.test(text) && !/\bclass\s+StateGraph\b/.test(text);
  const constructions = source.calls
    .filter(({ callee }) => isConstructor(source, callee))
    .map((call) => ({ span: spanOf(call), certain }));
  // A construction that a syntax error has swallowed is still a graph, about which nothing is known.
  for (const { index: start, 0: written } of errors.length > 0 ? text.matchAll(/(?<==\s*)StateGraph\(/g) : []) {
    const isLost =
      errors.some((error) => error.start <= start && start < error.end) &&
      constructions.every(({ span }) => span.start !== start);
    if (isLost) constructions.push({ span: source.span({ start, end: start + written.length }), certain });
  }
  if (constructions.length === 0) constructions.push(...possibleConstructions(text, source.calls));
  constructions.push(...prebuiltConstructions(text, source.calls));
  constructions.sort((a, b) => a.span.start - b.span.start);
  return {
    file,
    text,
    body,
    exports: "all",
    unevaluated: source.unevaluated,
    starExports: source.starImports,
    constructions,
    failingImports: source.failingImports,
    errors: errors.map((error) => source.span(error)),
  };
}
