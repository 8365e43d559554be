// Packages that only some tests and benchmarks need, installed on first use into the ignored `.cache` folder.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";

const cache = path.resolve(__dirname, "../.cache");
export const execute = promisify(execFile);

/** Gives the folder `name`, which `install` fills unless it already holds what `wanted` describes. */
export async function cached(
  name: string,
  wanted: unknown,
  install: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = path.join(cache, name);
  const stamp = `${folder}.json`;
  fs.mkdirSync(cache, { recursive: true });
  const release = await lock(folder, { realpath: false, stale: 60_000, retries: { retries: 900, factor: 1 } });
  try {
    if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== JSON.stringify(wanted)) {
      for (const stale of [stamp, folder]) fs.rmSync(stale, { recursive: true, force: true });
      fs.mkdirSync(folder);
      await install(folder);
      fs.writeFileSync(stamp, JSON.stringify(wanted));
    }
    return fs.realpathSync(folder);
  } finally {
    await release();
  }
}

/** A folder whose `node_modules` holds `dependencies`. `manifest` adds to its package.json. */
export function nodeEnvironment(
  name: string,
  dependencies: Record<string, string>,
  manifest: object = {},
): Promise<string> {
  const wanted = { private: true, dependencies, ...manifest };
  return cached(name, wanted, (folder) => {
    fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(wanted));
    return execute("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline"], { cwd: folder });
  });
}

/** The interpreter of a virtual environment that holds `requirements`. */
export async function pythonEnvironment(name: string, requirements: string[]): Promise<string> {
  const interpreter = (folder: string): string => path.join(folder, "bin/python");
  const folder = await cached(name, requirements, async (folder) => {
    await execute("python3", ["-m", "venv", folder]);
    await execute(interpreter(folder), ["-m", "pip", "install", "--quiet", ...requirements]);
  });
  return interpreter(folder);
}
