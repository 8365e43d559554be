import { type ChildProcess, spawn as spawnDirectly, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { type Command, environmentFor } from "../plan/command";
import { errors } from "../errors";
import { findAlias } from "../plan/executables";
import { sendSignal } from "./tree";
import { settlesWithin } from "../wait";

const WINDOWS = process.platform === "win32";
const KEYBOARD_SIGNALS: NodeJS.Signals[] = WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGQUIT"];
const OTHER_SIGNALS: NodeJS.Signals[] = WINDOWS ? [] : ["SIGTERM", "SIGHUP", "SIGUSR2"];
/** Enough to read what is left in the pipes after the exit, without a delay that the user would notice. */
const LAST_OUTPUT_MILLISECONDS = 500;

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Started {
  pid: number;
  ended: Promise<Ending>;
}

/** While the listener's promise is pending, no more is read from that stream, and the program waits. */
export type OutputListener = (stream: "stdout" | "stderr", text: string) => void | Promise<void>;

/** Starts the command with no input, and hands on what it prints. */
export async function startPiped(command: Command, onOutput: OutputListener): Promise<Started> {
  // On Windows, Python would print to a pipe in the legacy code page, and fail on what that lacks.
  const env = { ...(WINDOWS && { PYTHONIOENCODING: process.env.PYTHONIOENCODING ?? "utf-8" }), ...command.env };
  const { child, pid, ended } = await start(
    { ...command, env },
    {
      stdio: ["ignore", "pipe", "pipe"],
      detached: !WINDOWS,
      windowsHide: true,
    },
  );
  let running = true;
  for (const name of ["stdout", "stderr"] as const) {
    const stream = child[name]!.setEncoding("utf8");
    stream.on("data", (text: string) => {
      const taken = onOutput(name, text);
      if (!taken || !running) return;
      stream.pause();
      void taken.finally(() => stream.resume());
    });
  }
  const closed = new Promise((resolve) => child.on("close", resolve));
  return {
    pid,
    ended: ended.then(async (ending) => {
      running = false;
      // A descendant that lives on may hold the pipes open.
      await settlesWithin(closed, LAST_OUTPUT_MILLISECONDS);
      return ending;
    }),
  };
}

/** Starts the command on this process's own input and output. Until it ends, the signals that arrive are passed to it. */
export async function startShared(command: Command): Promise<Started> {
  // A terminal sends Ctrl+C to its whole process group, and only that group may read it. Elsewhere the program
  // gets a group of its own. Either way each signal reaches it once.
  const sharesGroup = WINDOWS || [0, 1, 2].some((descriptor) => isatty(descriptor));
  const { pid, ended } = await start(command, { stdio: "inherit", detached: !sharesGroup });
  const forward = (signal: NodeJS.Signals): void => {
    if (!sharesGroup) sendSignal(-pid, signal);
    else if (!KEYBOARD_SIGNALS.includes(signal)) sendSignal(pid, signal);
  };
  const signals = [...KEYBOARD_SIGNALS, ...OTHER_SIGNALS];
  for (const signal of signals) process.on(signal, forward);
  return { pid, ended: ended.finally(() => signals.forEach((signal) => process.off(signal, forward))) };
}

async function start(command: Command, options: SpawnOptions): Promise<Started & { child: ChildProcess }> {
  const { executable, args, cwd, setting } = command;
  try {
    const env = environmentFor(command);
    // cross-spawn cannot see an alias, and would pass it and its arguments through cmd.exe.
    const alias = findAlias(executable, env);
    const child = (alias ? spawnDirectly : spawn)(alias ?? executable, args, { cwd, env, ...options });
    await once(child, "spawn");
    const ended = new Promise<Ending>((resolve) => {
      child.on("exit", (code, signal) => resolve({ code, signal }));
      // On Windows a missing command is found out only once the shell has run, which has then said so.
      child.on("error", () => resolve({ code: 1, signal: null }));
    });
    return { child, pid: child.pid!, ended };
  } catch (cause) {
    throw errors.cannotStart(setting, executable, cause);
  }
}
