import { bundle, root } from "../bundle";
import { COMPILER } from "../typescript-parser";

/** The whole compiler that ts-morph carries, with which a debugged program's TypeScript is run. */
export async function build(): Promise<void> {
  const stdin = { contents: `exports.ts = require(${JSON.stringify(COMPILER)});`, resolveDir: root };
  await bundle("", "ts-morph.js", { entryPoints: undefined, stdin, minify: true, plugins: [] });
}
