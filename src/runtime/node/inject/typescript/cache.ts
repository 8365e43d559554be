import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const digest = (parts: unknown[]): string => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** The last result stored under `name` if it came from the same `inputs`, and otherwise what `compute` gives. */
export function cached<Result>(name: unknown[], inputs: unknown[], compute: () => Result): Result {
  const folder = attempt(ownFolder);
  if (!folder) return compute();
  const file = path.join(folder, digest([__dirname, ...name]));
  // Each build of Superstep may compile differently.
  const key = digest([fs.statSync(path.join(__dirname, "node-typescript-loader.js")).mtimeMs, ...inputs]);
  const stored = attempt(() => JSON.parse(fs.readFileSync(file, "utf8")) as { key: string; result: Result });
  if (stored?.key === key) return stored.result;
  const result = compute();
  attempt(() => {
    const draft = `${file}.${randomUUID()}`;
    fs.writeFileSync(draft, JSON.stringify({ key, result }));
    fs.renameSync(draft, file);
  });
  return result;
}

/** The folder's files get run, so no other user may have made it. Windows gives each user a temporary folder. */
function ownFolder(): string | undefined {
  const user = process.getuid?.();
  const folder = path.join(os.tmpdir(), `superstep-typescript-${user ?? "cache"}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return user === undefined || fs.lstatSync(folder).uid === user ? folder : undefined;
}

/** The program runs without a cache too. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
