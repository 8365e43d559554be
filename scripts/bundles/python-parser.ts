import fs from "node:fs/promises";
import path from "node:path";
import { dist, shipped } from "../bundle";

/** The package has grammars for many languages, of which only Python's is shipped. */
const FILES = ["tree-sitter.js", "tree-sitter.wasm", "tree-sitter-python.wasm"];

export async function build(): Promise<void> {
  const folder = path.join(dist, "python-parser");
  await fs.mkdir(folder, { recursive: true });
  for (const name of FILES) {
    const file = require.resolve(`@vscode/tree-sitter-wasm/wasm/${name}`);
    await fs.copyFile(file, path.join(folder, name));
    shipped.add(file.replaceAll(path.sep, "/"));
  }
}
