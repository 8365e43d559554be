// Runs a command in the client's terminal, through keeper.ts. A terminal alone would report neither the process nor
// its exit, and would show the environment, secrets included, on its command line.
import fs from "node:fs";
import path from "node:path";
import { canStart, type Command } from "./command";
import { errors, LaunchError } from "./errors";
import type { Lines } from "./lines";
import type { Ending, Started } from "./process";
import { listen } from "./server";
import { settlesWithin } from "./wait";

/** A terminal's shell may take many seconds to read its profile. One that never runs the command must not hang a launch. */
const START_MILLISECONDS = 60_000;

/** The arguments of the Debug Adapter Protocol's `runInTerminal`. */
export interface TerminalRequest {
  kind: "integrated" | "external";
  title: string;
  cwd: string;
  args: string[];
  env: Record<string, string>;
}

export type KeeperMessage =
  | { type: "ready"; secret: string }
  | { type: "started"; pid: number }
  | { type: "failed"; message: string }
  | { type: "ended"; ending: Ending };

export interface Terminal {
  kind: TerminalRequest["kind"];
  run(request: TerminalRequest): Promise<unknown>;
}

export async function startInTerminal(
  command: Command,
  terminal: Terminal,
  dist: string,
  folder: string,
): Promise<Started> {
  let admit: (lines: Lines) => void;
  const connected = new Promise<Lines>((resolve) => (admit = resolve));
  const server = await listen((_greeting, lines) => admit(lines));
  try {
    const addressFile = path.join(folder, "keeper");
    fs.writeFileSync(addressFile, server.address);
    const { executable, env } = keeperRuntime();
    const args = [executable, path.join(dist, "keeper.js"), addressFile];
    const opened = terminal.run({ kind: terminal.kind, title: "Superstep", cwd: command.cwd, args, env });
    const ready = Promise.race([connected, opened.then(() => connected)]);
    if (!(await settlesWithin(ready, START_MILLISECONDS))) throw new Error("the terminal did not run the command");
    const { pid, ended } = await keep(await ready, command);
    return { pid, ended: ended.finally(() => server.close()) };
  } catch (cause) {
    server.close();
    throw cause instanceof LaunchError ? cause : errors.noTerminal(cause);
  }
}

function keeperRuntime(): { executable: string; env: TerminalRequest["env"] } {
  if (!process.versions.electron) return { executable: process.execPath, env: {} };
  // On Windows the editor's own executable is no console program, so a shell would not give it the keyboard.
  if (process.platform === "win32" && canStart("node", {})) return { executable: "node", env: {} };
  return { executable: process.execPath, env: { ELECTRON_RUN_AS_NODE: "1" } };
}

function keep(keeper: Lines, command: Command): Promise<Started> {
  return new Promise((resolve, reject) => {
    let end: (ending: Ending) => void;
    const ended = new Promise<Ending>((resolve) => (end = resolve));
    keeper.on("message", (received) => {
      const message = received as KeeperMessage;
      if (message.type === "started") resolve({ pid: message.pid, ended });
      else if (message.type === "failed") reject(new LaunchError(command.setting, () => message.message));
      else if (message.type === "ended") end(message.ending);
    });
    keeper.on("close", () => {
      reject(new Error("the terminal was closed"));
      end({ code: null, signal: "SIGHUP" });
    });
    keeper.send({ type: "command", ...command });
  });
}
