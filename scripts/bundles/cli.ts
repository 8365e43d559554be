import path from "node:path";
import type { Plugin } from "esbuild";
import { bundle, root } from "../bundle";
import { buildTypeScriptParser } from "../typescript-parser";

const folder = path.join(root, "src/cli");
/** Has a file of its own, so that no other command has to parse the SDK. */
const MCP = "./src/mcp/server";

/** Leaves out what the commands other than `trace` import on demand, and adds it to `deferred`. */
function deferCommands(deferred: Set<string>): Plugin {
  return {
    name: "defer-commands",
    setup(plugin) {
      plugin.onResolve({ filter: /./ }, ({ path: name, kind, importer, resolveDir }) => {
        if (name === "./commands.js" || name === "./mcp.js") return { external: true };
        if (kind !== "dynamic-import" || !importer.startsWith(folder) || name === "./trace-run") return undefined;
        const module = name.startsWith(".") ? `./${path.relative(root, path.join(resolveDir, name))}` : name;
        return { path: module.replaceAll(path.sep, "/"), namespace: "deferred" };
      });
      plugin.onLoad({ filter: /./, namespace: "deferred" }, ({ path: module }) => {
        if (module === MCP) return { contents: `module.exports = require("./mcp.js");` };
        deferred.add(module);
        return { contents: `module.exports = require("./commands.js")[${JSON.stringify(module)}]();` };
      });
    },
  };
}

/** `trace` adds its own start to the program's, so `cli.js` holds only that. The rest is in `commands.js`. */
export async function build(): Promise<void> {
  const deferred = new Set<string>();
  await bundle("src/cli/main.ts", "cli.js", { plugins: [deferCommands(deferred)] });
  const loaders = [...deferred]
    .sort()
    .map((module) => `${JSON.stringify(module)}: () => require(${JSON.stringify(module)})`);
  const stdin = { contents: `module.exports = { ${loaders.join(", ")} };`, resolveDir: root };
  await bundle("", "commands.js", { entryPoints: undefined, stdin });
  await bundle(`${MCP}.ts`, "mcp.js");
  await buildTypeScriptParser();
}
