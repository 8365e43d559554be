// Format, lint, types and tests. What the tests need is installed while the others run.
import { once } from "node:events";
import spawn from "cross-spawn";
import { root } from "./bundle";

async function run(command: string, ...args: string[]): Promise<boolean> {
  const [status] = (await once(spawn(command, args, { cwd: root, stdio: "inherit" }), "exit")) as [number | null];
  return status === 0;
}

async function main(): Promise<void> {
  const prepared = run("tsx", "test/support/prepare.ts");
  const clean = (await run("npm", "run", "-s", "typecheck")) && (await run("npm", "run", "-s", "lint"));
  await prepared;
  process.exitCode = clean && (await run("vitest", "run", ...process.argv.slice(2))) ? 0 : 1;
}

void main();
