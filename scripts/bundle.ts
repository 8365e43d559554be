import path from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";

export const root = path.resolve(__dirname, "..");
export const dist = path.join(root, "dist");

/** Every file that has gone into `dist`, for the third-party notices. */
export const shipped = new Set<string>();

function seenFrom(outfile: string, file: string): string {
  return `./${path.relative(path.dirname(outfile), path.join(dist, file)).replaceAll(path.sep, "/")}`;
}

/** Of ts-morph the checker uses only the parser, which every bundle loads from `dist/ts-morph-parser.js`. */
function sharedTsMorph(outfile: string): Plugin {
  return {
    name: "shared-ts-morph",
    setup: (plugin) =>
      plugin.onResolve({ filter: /^ts-morph$/ }, () => ({
        path: seenFrom(outfile, "ts-morph-parser.js"),
        external: true,
      })),
  };
}

/** The Python parser finds its WebAssembly beside itself, so it is loaded from `dist/python-parser`. */
function sharedPythonParser(outfile: string): Plugin {
  return {
    name: "shared-python-parser",
    setup: (plugin) =>
      plugin.onResolve({ filter: /^@vscode\/tree-sitter-wasm/ }, (module) => ({
        path: seenFrom(outfile, `python-parser/${module.path.split("/wasm/")[1] ?? "tree-sitter.js"}`),
        external: true,
      })),
  };
}

/** Bundles `entry`, relative to the project, into `output`, relative to `dist`. */
export async function bundle(entry: string, output: string, options: BuildOptions = {}): Promise<void> {
  const outfile = path.join(dist, output);
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    logLevel: "warning",
    plugins: [sharedTsMorph(outfile), sharedPythonParser(outfile)],
    ...options,
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) shipped.add(path.resolve(root, input).replaceAll(path.sep, "/"));
}
