// Packages that only some tests and benchmarks need, installed on first use into the ignored `.cache` folder.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import spawn from "cross-spawn";
import { lock } from "proper-lockfile";

const cache = path.resolve(__dirname, "../.cache");
const WINDOWS = process.platform === "win32";
export const execute = promisify(execFile);

/** On Windows npm is a batch file, which `execFile` cannot run. */
async function npm(args: string[], cwd: string): Promise<void> {
  const child = spawn("npm", args, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const [problems] = await Promise.all([text(child.stderr!), once(child, "close")]);
  if (child.exitCode !== 0) throw new Error(`npm ${args.join(" ")} failed in ${cwd}:\n${problems}`);
}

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
    return npm(["install", "--no-audit", "--no-fund", "--prefer-offline"], folder);
  });
}

/** The interpreter of a virtual environment that holds `requirements`. */
export async function pythonEnvironment(name: string, requirements: string[]): Promise<string> {
  const interpreter = (folder: string): string => path.join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python");
  const folder = await cached(name, requirements, async (folder) => {
    await execute(WINDOWS ? "python" : "python3", ["-m", "venv", folder]);
    await execute(interpreter(folder), ["-m", "pip", "install", "--quiet", ...requirements]);
  });
  return interpreter(folder);
}
