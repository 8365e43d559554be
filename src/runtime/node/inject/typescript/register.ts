// Makes `require` and `import` compile TypeScript.
import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { readInvocation } from "../../../handover";
import { trySyncHooks } from "../sync-hooks";
import { compile } from "./compile";
import { isModule, NEEDS_COMPILING } from "./format";
import { Modules } from "./modules";
import { findSource, resolveImport } from "./resolve";

interface Loading {
  filename?: string | null;
  _compile(code: string, file: string): void;
}

const loader = Module as unknown as {
  _extensions: Record<string, (module: Loading, file: string) => void>;
  _resolveFilename: (specifier: string, parent?: Loading, ...rest: unknown[]) => string;
  setSourceMapsSupport?: (enabled: boolean, options: { nodeModules: boolean }) => void;
};

function compileRequired(): void {
  const value = (module: Loading, file: string): void => module._compile(compile(file, "commonjs").code, file);
  for (const extension of [".ts", ".cts", ".mts", ".tsx", ".jsx"]) {
    // Not enumerable, or Node would try these extensions for every package's imports.
    Object.defineProperty(loader._extensions, extension, { value, writable: true, configurable: true });
  }
  const resolveFilename = loader._resolveFilename;
  loader._resolveFilename = function (specifier, parent, ...rest) {
    const file = parent?.filename && !Module.isBuiltin(specifier) && resolveImport(specifier, parent.filename);
    try {
      return resolveFilename.call(this, file || specifier, parent, ...rest);
    } catch (error) {
      // Only the message says where a package's `imports` or `exports` led.
      const [, missing] = /^Cannot find module '(.+)'$/.exec((error as Error).message) ?? [];
      const source = missing && path.isAbsolute(missing) && findSource(missing);
      if (!source) throw error;
      return source;
    }
  };
}

function compileImported(promotes: boolean): void {
  const modules = new Modules(promotes);
  // These hooks see `require` too, which `compileRequired` serves.
  const isImport = ({ conditions }: { conditions?: string[] }): boolean => [...(conditions ?? [])].includes("import");
  const registered = trySyncHooks({
    resolve(specifier, context, nextResolve) {
      if (!isImport(context)) return nextResolve(specifier, context);
      try {
        return modules.accept(nextResolve(modules.redirect(specifier, context), context), context);
      } catch (error) {
        return nextResolve(modules.recover(error), context);
      }
    },
    load: (url, context, nextLoad) => (isImport(context) && modules.load(url, context)) || nextLoad(url, context),
  });
  if (!registered) Module.register(pathToFileURL(path.join(__dirname, "node-typescript-hooks.js")), { data: promotes });
}

function needsPromotion(): boolean {
  const entry = process.argv[1] ?? "";
  const program = /^node-(?:runner|stored)\.js$/.test(path.basename(entry)) ? readInvocation().file : entry;
  if (!NEEDS_COMPILING.test(program) || !fs.existsSync(program)) return false;
  const file = fs.realpathSync(program);
  return !isModule(file) && compile(file, "commonjs").awaits;
}

// Stack traces then name the lines of the TypeScript. Reading every package's maps is slow, where it can be avoided.
if (loader.setSourceMapsSupport) loader.setSourceMapsSupport(true, { nodeModules: false });
else process.setSourceMapsEnabled(true);
compileRequired();
compileImported(needsPromotion());
