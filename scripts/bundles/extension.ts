import { bundle } from "../bundle";

export async function build(): Promise<void> {
  await bundle("src/extension/extension.ts", "extension.js", { external: ["vscode"], minify: true, keepNames: true });
}
