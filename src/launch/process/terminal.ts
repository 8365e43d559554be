// Runs a command in the client's terminal, through keeper.ts. A terminal alone would report neither the process nor
// its exit, and would show the environment, secrets included, on its command line.
import fs from "node:fs";
import path from "node:path";
import { type Command, environmentFor } from "../plan/command";
import { errors, LaunchError } from "../errors";
import { isProgram } from "../plan/executables";
import type { Lines } from "../socket/lines";
import type { Ending, Started } from "./process";
import { listen } from "../socket/server";
import { settlesWithin } from "../wait";

/** A terminal's shell may take many seconds to read its profile. One that never runs the command must not hang a launch. */
const START_MILLISECONDS = 60_000;

export const TERMINAL_TITLE = "Superstep";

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
  /** From the keeper in Python, which is then given the whole environment of the command. */
  | { type: "environment"; variables: NodeJS.ProcessEnv }
  | { type: "started"; pid: number }
  | { type: "failed"; message: string }
  | { type: "ended"; ending: Ending };

export interface Keeper extends Pick<TerminalRequest, "args" | "env"> {
  isPython?: boolean;
}

export interface Terminal {
  kind: TerminalRequest["kind"];
  run(request: TerminalRequest): Promise<unknown>;
}

export async function startInTerminal(
  command: Command,
  terminal: Terminal,
  keeper: Keeper,
  folder: string,
): Promise<Started> {
  let admit: (started: Promise<Started>) => void;
  const connected = new Promise<Started>((resolve) => (admit = resolve));
  const server = await listen((_greeting, lines) => admit(keep(lines, command, keeper)));
  try {
    const addressFile = path.join(folder, "keeper");
    fs.writeFileSync(addressFile, server.address);
    const args = [...keeper.args, addressFile];
    const opened = terminal.run({
      kind: terminal.kind,
      title: TERMINAL_TITLE,
      cwd: command.cwd,
      args,
      env: keeper.env,
    });
    const ready = Promise.race([connected, opened.then(() => connected)]);
    if (!(await settlesWithin(ready, START_MILLISECONDS))) throw new Error("the terminal did not run the command");
    const { pid, ended } = await ready;
    return { pid, ended: ended.finally(() => server.close()) };
  } catch (cause) {
    server.close();
    throw cause instanceof LaunchError ? cause : errors.noTerminal(cause);
  }
}

/** What runs in the terminal. `python` is asked for an interpreter only where Node cannot be the keeper. */
export function chooseKeeper(
  dist: string,
  python: () => string | undefined,
  { platform, versions, execPath, env }: Pick<NodeJS.Process, "platform" | "versions" | "execPath" | "env"> = process,
): Keeper {
  const script = path.join(dist, "keeper.js");
  if (!versions.electron) return { args: [execPath, script], env: {} };
  // On Windows the editor's own executable is no console program, so a shell would not give it the keyboard.
  if (platform === "win32") {
    if (isProgram("node", env)) return { args: ["node", script], env: {} };
    const interpreter = python();
    const inPython = path.join(dist, "python/superstep_probe/keeper.py");
    if (interpreter) return { args: [interpreter, "-I", inPython], env: {}, isPython: true };
  }
  return { args: [execPath, script], env: { ELECTRON_RUN_AS_NODE: "1" } };
}

function keep(keeper: Lines, command: Command, { isPython }: Keeper): Promise<Started> {
  return new Promise((resolve, reject) => {
    let end: (ending: Ending) => void;
    const ended = new Promise<Ending>((resolve) => (end = resolve));
    const send = (more?: object): void => keeper.send({ type: "command", ...command, ...more });
    keeper.on("message", (received) => {
      const message = received as KeeperMessage;
      if (message.type === "environment") send({ environment: environmentFor(command, message.variables) });
      else if (message.type === "started") resolve({ pid: message.pid, ended });
      else if (message.type === "failed") reject(new LaunchError(command.setting, () => message.message));
      else if (message.type === "ended") end(message.ending);
    });
    keeper.on("close", () => {
      reject(new Error("the terminal was closed"));
      end({ code: null, signal: "SIGHUP" });
    });
    if (!isPython) send();
  });
}
