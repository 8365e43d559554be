import { bundle } from "../bundle";
import { buildTypeScriptParser } from "../typescript-parser";

export async function build(): Promise<void> {
  await bundle("src/server/main.ts", "server.js");
  await buildTypeScriptParser();
}
