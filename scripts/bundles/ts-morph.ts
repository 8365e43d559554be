import { bundle } from "../bundle";

export async function build(): Promise<void> {
  await bundle(require.resolve("ts-morph"), "ts-morph.js", { minify: true, plugins: [] });
}
