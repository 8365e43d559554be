// What `import` needs to load TypeScript, as the steps of Node's module hooks.
import {
  isBuiltin,
  type LoadFnOutput,
  type LoadHookContext,
  type ResolveFnOutput,
  type ResolveHookContext,
} from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { compile, readSource } from "./compile";
import { isModule, NEEDS_COMPILING } from "./format";
import { findSource, resolveImport } from "./resolve";

const MODULE_SYNTAX = /^\s*(?:import\s*[\w{*"']|export\s*(?:[\w{*]))/m;
const DECLARED_EXPORT =
  /^\s*export\s+(?:async\s+|abstract\s+)?(?:const\s+enum|const|let|var|function\s*\*?|class|enum)\s+([\w$]+)/gm;
const EXPORT_LIST = /^\s*export\s*\{([^}]*)\}/gm;

export class Modules {
  private entry?: string;

  /** `promotes`: the program awaits at its top level, so its files run as ES modules whatever package.json says. */
  constructor(private readonly promotes: boolean) {}

  /** What Node is to resolve in place of `specifier`. */
  redirect(specifier: string, { parentURL }: ResolveHookContext): string {
    const file =
      parentURL?.startsWith("file:") && !isBuiltin(specifier) && resolveImport(specifier, fileURLToPath(parentURL));
    return file ? pathToFileURL(file).href : specifier;
  }

  /** What to try after Node has found no file. Throws `error` again if there is nothing. */
  recover(error: unknown): string {
    const { url } = error as { url?: string };
    const source = url?.startsWith("file:") && findSource(fileURLToPath(url));
    if (!source) throw error;
    return pathToFileURL(source).href;
  }

  accept(resolved: ResolveFnOutput, { parentURL }: ResolveHookContext): ResolveFnOutput {
    if (!parentURL) this.entry = resolved.url;
    return resolved;
  }

  /** Undefined for a file that Node can load itself. */
  load(url: string, { importAttributes }: LoadHookContext): LoadFnOutput | undefined {
    const file = url.startsWith("file:") ? fileURLToPath(url) : "";
    const asModule = (source: string): LoadFnOutput => ({ format: "module", source, shortCircuit: true });
    if (file.endsWith(".json") && !importAttributes.type) return asModule(jsonModule(file));
    if (!NEEDS_COMPILING.test(file)) return undefined;
    const isEntry = url === this.entry;
    if (isModule(file)) return asModule(withMain(compile(file, "module").code, isEntry));
    const source = readSource(file);
    if (this.promotes && (isEntry || (MODULE_SYNTAX.test(source) && !file.endsWith(".cts")))) {
      return asModule(withMain(compile(file, "module", true).code, isEntry));
    }
    // Either way `require` loads the file, so there is one copy of it however it is reached.
    return asModule(isEntry ? asMain(file) : facade(file, source));
  }
}

/** Node has `import.meta.main` only from 22.18. The addition moves no line. */
function withMain(code: string, isEntry: boolean): string {
  return code.includes("import.meta.main") ? `import.meta.main ??= ${isEntry};${code}` : code;
}

/** Keeps `require.main === module` true. */
function asMain(file: string): string {
  return `import Module from "node:module"; Module._load(${JSON.stringify(file)}, null, true);`;
}

/** Node cannot find the names that TypeScript exports. `then` makes `import()` give them all, whatever they are. */
function facade(file: string, source: string): string {
  const declared = [...source.matchAll(DECLARED_EXPORT)].map((match) => match[1]!);
  const listed = [...source.matchAll(EXPORT_LIST)].flatMap((match) => match[1]!.match(/[\w$]+(?=\s*(?:,|$))/g) ?? []);
  const names = [...declared, ...listed].filter((name) => name !== "then");
  const then = MODULE_SYNTAX.test(source) ? "export const then = (resolve) => resolve(all);" : "";
  return reexport(file, names) + then;
}

/** TypeScript lets JSON be imported with no attribute, and its keys by name. */
function jsonModule(file: string): string {
  const keys = Object.keys(Object(JSON.parse(readSource(file))) as object);
  return reexport(
    file,
    keys.filter((key) => /^[a-z_$][\w$]*$/i.test(key)),
  );
}

/** An ES module that requires `file` as `all`, and exports these names of it. */
function reexport(file: string, names: string[]): string {
  const named = [...new Set(names)].filter((name) => name !== "default");
  return [
    `import { createRequire } from "node:module";`,
    `const all = createRequire(import.meta.url)(${JSON.stringify(file)});`,
    `export default all?.__esModule ? all.default : all;`,
    ...named.map((name, index) => `const _${index} = all.${name}; export { _${index} as ${name} };`),
  ].join("\n");
}
