// Finds, from text alone, the files and calls that may construct a graph. A project may re-export `StateGraph` under
// another name, and only evaluation can tell which call that is.
import { spanOf } from "../model/span";
import { type CallExpression, describe, type ModuleSyntax } from "./syntax";

/** Matches a graph's entry point. Other graph libraries have `addNode` and `compile` too, but no entry point. */
const ENTRY = /\bSTART\b|__start__|\.add(Edge|_edge)\([A-Z]{2,},|\.(setEntryPoint|set_entry_point)\(/;

function buildsAndCompiles(text: string): boolean {
  return text.includes(".compile(") && /\.add(Node|_node)\(/.test(text) && ENTRY.test(text);
}

/** Whether a file is worth parsing. */
export function mayConstructGraph(text: string): boolean {
  return text.includes("StateGraph") || buildsAndCompiles(text);
}

/** The calls of classes in a file that builds a graph without naming `StateGraph`. */
export function possibleConstructions(text: string, calls: CallExpression[]): ModuleSyntax["constructions"] {
  if (!buildsAndCompiles(text)) return [];
  return calls
    .filter(({ callee }) => /(^|\.)[A-Z]\w*$/.test(describe(callee)))
    .map((call) => ({ span: spanOf(call), certain: false }));
}
