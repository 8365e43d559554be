import { Language, Parser } from "@vscode/tree-sitter-wasm";

export async function createParser(): Promise<Parser> {
  await Parser.init();
  const python = await Language.load(require.resolve("@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm"));
  return new Parser().setLanguage(python);
}
