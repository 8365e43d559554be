// TypeScript to JavaScript, one file at a time and without checking types.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { ts as TypeScript } from "ts-morph";
import { cached } from "./cache";
import { tsconfigOf } from "./resolve";

export type Format = "module" | "commonjs";

export interface Compiled {
  /** Ends with an inline source map. */
  code: string;
  /** Only an ES module may await at its top level. */
  awaits: boolean;
}

/** The options of tsconfig.json that change what a program does. */
const RUNTIME_OPTIONS = [
  "target",
  "useDefineForClassFields",
  "experimentalDecorators",
  "emitDecoratorMetadata",
  "jsx",
  "jsxFactory",
  "jsxFragmentFactory",
  "jsxImportSource",
  "verbatimModuleSyntax",
];

const IMPORT_META =
  "({ url: require('url').pathToFileURL(__filename).href, filename: __filename, dirname: __dirname, main: require.main === module })";
const COMMONJS_NAMES: Record<string, string> = {
  require: `(await import("node:module")).createRequire(import.meta.url)`,
  __filename: `(await import("node:url")).fileURLToPath(import.meta.url)`,
  __dirname: `(await import("node:url")).fileURLToPath(new URL(".", import.meta.url)).slice(0, -1)`,
};

export function readSource(file: string): string {
  return new TextDecoder().decode(fs.readFileSync(file));
}

/** `promoted`: the file was written as CommonJS but runs as an ES module, so it keeps `require` and `__dirname`. */
export function compile(file: string, format: Format, promoted = false): Compiled {
  const source = readSource(file);
  const declared = Object.entries(tsconfigOf(file)?.config.compilerOptions ?? {});
  const options = Object.fromEntries(declared.filter(([name]) => RUNTIME_OPTIONS.includes(name)));
  const prelude = promoted ? commonJsPrelude(source) : "";
  return cached([file, format], [source, options, prelude], () => transpile(file, source, format, options, prelude));
}

function commonJsPrelude(source: string): string {
  const isFree = (name: string): boolean =>
    source.includes(name) &&
    !new RegExp(`\\b(?:const|let|var|function)\\s+${name}\\b|import[^;]*\\b${name}\\b[^;]*from`).test(source);
  const names = Object.keys(COMMONJS_NAMES).filter(isFree);
  return names.map((name) => `var ${name} = ${COMMONJS_NAMES[name]};`).join("");
}

function transpile(file: string, source: string, format: Format, declared: object, prelude: string): Compiled {
  // Loading the compiler takes longer than most programs run, so it waits for a file that the cache lacks.
  const { ts } = module.require(path.join(__dirname, "ts-morph.js")) as { ts: typeof TypeScript };
  const { options } = ts.convertCompilerOptionsFromJson(declared, path.dirname(file));
  const found = { awaits: false };
  const keepsJsx = options.jsx === undefined || [ts.JsxEmit.Preserve, ts.JsxEmit.ReactNative].includes(options.jsx);
  const output = ts.transpileModule(source, {
    // The extensions .mts and .cts overrule `module`, and `require` may load either.
    fileName: file.replace(/\.[cm]ts$/, format === "module" ? ".mts" : ".cts"),
    reportDiagnostics: true,
    transformers: { before: [adaptToFormat(ts, format, found)] },
    compilerOptions: {
      ...options,
      target: ts.ScriptTarget.ES2022,
      // Node16 is CommonJS that keeps `import()`, which alone can load every package.
      module: format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.Node16,
      useDefineForClassFields:
        options.useDefineForClassFields ?? (options.target ?? ts.ScriptTarget.ESNext) >= ts.ScriptTarget.ES2022,
      verbatimModuleSyntax: format === "module" && options.verbatimModuleSyntax,
      jsx: keepsJsx ? ts.JsxEmit.ReactJSX : options.jsx,
      esModuleInterop: true,
      sourceMap: true,
    },
  });
  const fault = output.diagnostics?.find((diagnostic) => diagnostic.file);
  if (fault) {
    const { line, character } = fault.file!.getLineAndCharacterOfPosition(fault.start!);
    const error = new SyntaxError(
      `${file}:${line + 1}:${character + 1}: ${ts.flattenDiagnosticMessageText(fault.messageText, "\n")}`,
    );
    throw Object.assign(error, { stack: `SyntaxError: ${error.message}` });
  }
  const { mappings, names } = JSON.parse(output.sourceMapText!) as { mappings: string; names: string[] };
  const map = { version: 3, sources: [pathToFileURL(file).href], names, mappings: (prelude && ";") + mappings };
  const body = output.outputText.slice(0, output.outputText.lastIndexOf("//# sourceMappingURL=")).replace(/^#!/, "//");
  const link = `//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
  return { code: (prelude && `${prelude}\n`) + body + link, ...found };
}

/** Gives CommonJS an `import.meta`, and notes an `await` outside every function. */
function adaptToFormat(
  ts: typeof TypeScript,
  format: Format,
  found: Pick<Compiled, "awaits">,
): TypeScript.TransformerFactory<TypeScript.SourceFile> {
  return (context) => (root) => {
    const visitor =
      (atTop: boolean) =>
      (node: TypeScript.Node): TypeScript.Node => {
        if (atTop && (ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && node.awaitModifier)))
          found.awaits = true;
        const isImportMeta = ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword;
        if (isImportMeta) return ts.factory.createIdentifier(IMPORT_META);
        return ts.visitEachChild(node, visitor(atTop && !ts.isFunctionLike(node)), context);
      };
    return format === "module" ? root : ts.visitEachChild(root, visitor(true), context);
  };
}
