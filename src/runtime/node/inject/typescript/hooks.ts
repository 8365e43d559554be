// The module hooks that let `import` load TypeScript. Node runs them on its loader thread.
import { type InitializeHook, isBuiltin, type LoadHook, type ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { compile, readSource } from "./compile";
import { isModule, NEEDS_COMPILING } from "./format";
import { findSource, resolveImport } from "./resolve";

const MODULE_SYNTAX = /^\s*(?:import\s*[\w{*"']|export\s*(?:[\w{*]))/m;
const DECLARED_EXPORT =
  /^\s*export\s+(?:async\s+|abstract\s+)?(?:const\s+enum|const|let|var|function\s*\*?|class|enum)\s+([\w$]+)/gm;
const EXPORT_LIST = /^\s*export\s*\{([^}]*)\}/gm;

export interface Settings {
  /** The program awaits at its top level, so its files run as ES modules whatever package.json says. */
  promote: boolean;
}

let settings: Settings;
let entry: string | undefined;

export const initialize: InitializeHook<Settings> = (given) => {
  settings = given;
};

export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const { parentURL } = context;
  const importer = parentURL?.startsWith("file:") && !isBuiltin(specifier) ? fileURLToPath(parentURL) : undefined;
  const file = importer && resolveImport(specifier, importer);
  let resolved;
  try {
    resolved = await nextResolve(file ? pathToFileURL(file).href : specifier, context);
  } catch (error) {
    const { url } = error as { url?: string };
    const source = url?.startsWith("file:") && findSource(fileURLToPath(url));
    if (!source) throw error;
    resolved = await nextResolve(pathToFileURL(source).href, context);
  }
  if (!parentURL) entry = resolved.url;
  return resolved.format === "json" ? { ...resolved, importAttributes: { type: "json" } } : resolved;
};

export const load: LoadHook = (url, context, nextLoad) => {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!NEEDS_COMPILING.test(file)) return nextLoad(url, context);
  const asModule = (source: string) => ({ format: "module", source, shortCircuit: true });
  if (isModule(file)) return asModule(compile(file, "module").code);
  const source = readSource(file);
  const isModular = MODULE_SYNTAX.test(source);
  if (settings.promote && (url === entry || (isModular && !file.endsWith(".cts")))) {
    return asModule(compile(file, "module", true).code);
  }
  // With no source given, Node hands the file to `require`, so there is one copy of it however it is loaded.
  return url === entry || !isModular ? { format: "commonjs", shortCircuit: true } : asModule(facade(file, source));
};

/** Node cannot find the names that TypeScript exports. `then` makes `import()` give them all, whatever they are. */
function facade(file: string, source: string): string {
  const declared = [...source.matchAll(DECLARED_EXPORT)].map((match) => match[1]);
  const listed = [...source.matchAll(EXPORT_LIST)].flatMap((match) => match[1]!.match(/[\w$]+(?=\s*(?:,|$))/g) ?? []);
  const names = [...new Set([...declared, ...listed])].filter((name) => name !== "default" && name !== "then");
  return [
    `import { createRequire } from "node:module";`,
    `const all = createRequire(import.meta.url)(${JSON.stringify(file)});`,
    `export default all.__esModule ? all.default : all;`,
    `export const then = (resolve) => resolve(all);`,
    ...names.map((name, index) => `const _${index} = all.${name}; export { _${index} as ${name} };`),
  ].join("\n");
}
