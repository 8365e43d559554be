// The imports that TypeScript allows and Node does not: no extension, `.js` for `.ts`, folders and `paths`.
import fs from "node:fs";
import path from "node:path";
import { createPathsMatcher, getTsconfig, type PathsMatcher, type TsConfigResult } from "get-tsconfig";
import { NEEDS_COMPILING } from "./format";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".json"];
const SOURCES_OF: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".jsx"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
};

const reads = new Map<string, unknown>();
const matchers = new Map<string, PathsMatcher | null>();

export function tsconfigOf(file: string): TsConfigResult | null {
  return getTsconfig(path.dirname(file), "tsconfig.json", reads);
}

/** The file that `specifier`, a path or an alias, names in the user's file `importer`. Packages are left to Node. */
export function resolveImport(specifier: string, importer: string): string | undefined {
  if (importer.includes(`${path.sep}node_modules${path.sep}`)) return undefined;
  const isPath = /^\.\.?(?:[\\/]|$)/.test(specifier) || path.isAbsolute(specifier);
  const bases = isPath ? [path.resolve(path.dirname(importer), specifier)] : aliases(specifier, importer);
  const file = bases.flatMap((base) => candidates(base, NEEDS_COMPILING.test(importer))).find(isFile);
  return file && fs.realpathSync(file);
}

/** The source of a file that a package's `exports` or `imports` names, where the built file is not there. */
export function findSource(missing: string): string | undefined {
  return candidates(missing, true).find(isFile);
}

function aliases(specifier: string, importer: string): string[] {
  const folder = path.dirname(importer);
  if (!matchers.has(folder)) {
    const tsconfig = tsconfigOf(importer);
    matchers.set(folder, tsconfig && createPathsMatcher(tsconfig));
  }
  return matchers.get(folder)?.(specifier) ?? [];
}

function candidates(base: string, prefersSource: boolean): string[] {
  const extension = path.extname(base);
  const sources = (SOURCES_OF[extension] ?? []).map((source) => base.slice(0, -extension.length) + source);
  const extended = [base, path.join(base, "index")].flatMap((stem) => EXTENSIONS.map((added) => stem + added));
  return prefersSource ? [...sources, base, ...extended] : [base, ...sources, ...extended];
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}
