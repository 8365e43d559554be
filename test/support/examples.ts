import fs from "node:fs";
import path from "node:path";
import { pythons } from "./python";

const examples = path.resolve(__dirname, "../../examples");

/** The examples as files for a project of their own, which a test may edit. */
export function exampleFiles(): Record<string, string> {
  const names = fs.readdirSync(examples, { recursive: true, encoding: "utf8" });
  const sources = names.filter((name) => /^(package\.json|[\w-]+[\\/]\w+\.(ts|py))$/.test(name));
  return Object.fromEntries(sources.map((name) => [name, fs.readFileSync(path.join(examples, name), "utf8")]));
}

/** Gives the project a `.venv` that has the newest LangGraph. */
export async function linkVirtualEnvironment(folder: string): Promise<void> {
  fs.symlinkSync(path.resolve(await pythons.newest(), "../.."), path.join(folder, ".venv"), "junction");
}
