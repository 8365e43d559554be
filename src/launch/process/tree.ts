// Finds and ends every process of a launch.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { FOLDER_VARIABLE } from "../../runtime/handover";

const execute = promisify(execFile);
/** Time for a server to close its files after SIGTERM, and short enough that Stop feels immediate. */
const GRACE_MILLISECONDS = 1500;
/** A process that outlasts SIGKILL this long is stuck in the kernel, and waiting on would hang the editor. */
const GIVE_UP_MILLISECONDS = 10_000;

export interface Tree {
  /** The launch's folder. Its processes carry it in their environment, even those whose parent is gone. */
  folder: string;
  /** Processes known to be the launch's and to be running. */
  roots: number[];
}

interface Listed {
  pid: number;
  parent: number;
  marked: boolean;
}

export function isRunning(pid: number): boolean {
  return sendSignal(pid, 0);
}

/** Returns false if there is no such process. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Asks the processes to end, and kills those that have not after a short grace. */
export async function endTree({ folder, roots }: Tree): Promise<void> {
  if (process.platform === "win32") return endOnWindows(roots);
  const list = process.platform === "linux" ? listFromProc : listFromPs;
  const started = Date.now();
  const asked = new Set<number>();
  let members = roots;
  while (Date.now() - started < GIVE_UP_MILLISECONDS) {
    members = membersOf(await list(`${FOLDER_VARIABLE}=${folder}`), members);
    if (members.length === 0) return;
    for (const pid of members) {
      if (Date.now() - started > GRACE_MILLISECONDS) sendSignal(pid, "SIGKILL");
      else if (!asked.has(pid)) sendSignal(pid, "SIGTERM");
      asked.add(pid);
    }
    await sleep(25);
  }
}

function membersOf(processes: Listed[], known: number[]): number[] {
  const members = new Set(processes.filter(({ pid, marked }) => marked || known.includes(pid)).map(({ pid }) => pid));
  for (const member of members) for (const { pid, parent } of processes) if (parent === member) members.add(pid);
  return [...members];
}

function listFromProc(mark: string): Listed[] {
  const read = (pid: string, name: string): Buffer | undefined => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`);
    } catch {
      // The process has ended, or is another user's.
      return undefined;
    }
  };
  return fs.readdirSync("/proc").flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? read(pid, "stat")?.toString() : undefined;
    // The command's name comes first, in brackets, and may hold anything.
    const [state, parent] = stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
    if (!state || state === "Z") return [];
    return { pid: Number(pid), parent: Number(parent), marked: read(pid, "environ")?.includes(`${mark}\0`) ?? false };
  });
}

async function listFromPs(mark: string): Promise<Listed[]> {
  const withEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const columns = ["-o", "pid=", "-o", "ppid=", "-o", "state=", "-o", "command="];
  const { stdout } = await execute("/bin/ps", ["-Aww", withEnvironment, ...columns], { maxBuffer: Infinity });
  return stdout.split("\n").flatMap((line) => {
    const [, pid, parent] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), marked: line.includes(mark) } : [];
  });
}

async function endOnWindows(roots: number[]): Promise<void> {
  const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  // taskkill fails for a process that has ended meanwhile, which is what was wanted.
  await Promise.allSettled(
    roots.map((pid) => execute(taskkill, ["/F", "/T", "/PID", `${pid}`], { windowsHide: true })),
  );
}
