// Finds, from text alone, the files and calls that may construct a graph. A project may re-export `StateGraph` under
// another name, and only evaluation can tell which call that is.
import { spanOf } from "../model/span";
import { type CallExpression, describe, type ModuleSyntax } from "./syntax";

/** Matches a graph's entry point. Other graph libraries have `addNode` and `compile` too, but no entry point. */
const ENTRY = /\bSTART\b|__start__|\.add(Edge|_edge)\([A-Z]{2,},|\.(setEntryPoint|set_entry_point)\(/;

function buildsAndCompiles(text: string): boolean {
  return text.includes(".compile(") && /\.add(Node|_node)\(/.test(text) && ENTRY.test(text);
}

/** The functions that build a whole graph, each with the modules that export it. */
const MAKERS: Record<string, RegExp> = {
  create_agent: /^langchain\.agents$/,
  create_react_agent: /^langgraph\.prebuilt(\.chat_agent_executor)?$/,
  create_deep_agent: /^deepagents(\.graph)?$/,
  createAgent: /^(npm:)?langchain(@[^/]+)?$/,
  createReactAgent: /^(npm:)?@langchain\/langgraph(@[^/]+)?\/prebuilt$/,
  createDeepAgent: /^(npm:)?deepagents(@[^/]+)?$/,
  entrypoint: /^(langgraph\.func|(npm:)?@langchain\/langgraph(@[^/]+)?(\/web)?)$/,
};
const MAKER = new RegExp(`\\b(${Object.keys(MAKERS).join("|")})\\b(?:(?:\\s+as\\s+|\\s*:\\s*)([\\w$]+))?`, "g");
const LIBRARY = /lang(chain|graph)|deepagents/;

/** Imports by name, in Python and in JavaScript. Both give the groups `module` and `names`. */
const NAMED_IMPORTS = [
  /\bfrom[ \t]+(?<module>[\w.]+)[ \t]+import[ \t]*(?<names>\([^)]*|(?:\\\r?\n|.)*)/g,
  /\{(?<names>[^{}]*)\}\s*(?:from|=\s*(?:await\s+import|require)\s*\()\s*["'](?<module>[^"']+)/g,
];

/** Imports of a whole module. `local` is the name that it gets, unless Python's dotted name stays. */
const MODULE_IMPORTS = [
  /^[ \t]*import[ \t]+(?<module>[\w.]+)(?:[ \t]+as[ \t]+(?<local>\w+))?/gm,
  /\bfrom[ \t]+(?<parent>\w+)[ \t]+import[ \t]+(?<module>\w+)(?:[ \t]+as[ \t]+(?<local>\w+))?/g,
  /\b(?:as|const|let|var)\s+(?<local>[\w$]+)\s*(?:from|=\s*(?:await\s+import|require)\s*\()\s*["'](?<module>[^"']+)/g,
];

function groupsOf(text: string, patterns: RegExp[]): Partial<Record<string, string>>[] {
  return patterns.flatMap((pattern) => [...text.matchAll(pattern)].map(({ groups }) => groups!));
}

/** How the file spells those functions. Projects and other libraries have functions of the same names. */
function importedMakers(text: string): Set<string> {
  if (!LIBRARY.test(text) || text.search(MAKER) < 0) return new Set();
  const byName = groupsOf(text, NAMED_IMPORTS).flatMap(({ module = "", names = "" }) =>
    [...names.matchAll(MAKER)].flatMap(([, name = "", alias]) => (MAKERS[name]?.test(module) ? (alias ?? name) : [])),
  );
  const asMembers = groupsOf(text, MODULE_IMPORTS).flatMap(({ parent, module = "", local = module }) =>
    Object.entries(MAKERS).flatMap(([name, home]) =>
      home.test(parent ? `${parent}.${module}` : module) ? `${local}.${name}` : [],
    ),
  );
  return new Set([...byName, ...asMembers]);
}

/** The calls that make a prebuilt agent or an entrypoint. */
export function prebuiltConstructions(text: string, calls: CallExpression[]): ModuleSyntax["constructions"] {
  const imported = importedMakers(text);
  const making = imported.size > 0 ? calls.filter(({ callee }) => imported.has(describe(callee))) : [];
  return making.map((call) => ({ span: spanOf(call), certain: true, isPrebuilt: true }));
}

/** Whether a file is worth parsing. */
export function mayConstructGraph(text: string): boolean {
  return text.includes("StateGraph") || buildsAndCompiles(text) || importedMakers(text).size > 0;
}

/** The calls of classes in a file that builds a graph without naming `StateGraph`. */
export function possibleConstructions(text: string, calls: CallExpression[]): ModuleSyntax["constructions"] {
  if (!buildsAndCompiles(text)) return [];
  return calls
    .filter(({ callee }) => /(^|\.)[A-Z]\w*$/.test(describe(callee)))
    .map((call) => ({ span: spanOf(call), certain: false }));
}
