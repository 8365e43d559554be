import { spawn } from "node:child_process";
import os from "node:os";
import path from "node:path";
import type { Tree } from "./tree";

/** Keeps the last line of its input, and when the input ends runs its arguments with that line, unless it is empty. */
const WAIT_IN_SHELL = 'while read -r line; do last=$line; done; [ -z "$last" ] || echo "$last" | "$@"';

export interface Watchdog {
  watch(roots: Tree["roots"]): void;
  dismiss(): void;
}

/** Starts a process that ends the launch if this one dies, even by SIGKILL: the pipe between them then closes. */
export function startWatchdog(dist: string, folder: string): Watchdog {
  const reaper = [process.execPath, path.join(dist, "reaper.js"), folder];
  // A shell waits at next to no cost, and Node starts only if it is needed.
  const [executable, ...args] =
    process.platform === "win32" ? reaper : ["/bin/sh", "-c", WAIT_IN_SHELL, "sh", ...reaper];
  const child = spawn(executable!, args, {
    cwd: os.tmpdir(),
    env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", NODE_OPTIONS: "" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  // The launch works without it.
  for (const part of [child, child.stdin]) part.on("error", () => {});
  child.unref();
  const watch = (roots: number[]): void => {
    if (child.stdin.writable) child.stdin.write(`${JSON.stringify(roots)}\n`);
  };
  watch([]);
  return { watch, dismiss: () => void child.stdin.end("\n") };
}
