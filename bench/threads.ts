// A database of 100,000 short threads and one of 1,000 steps, each of which adds a message of 200 characters.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { execute } from "../scripts/environments";
import { startPostgres } from "../test/runtime/node/support/postgres";
import { savers } from "../test/runtime/node/support/versions";
import { pythonWithPostgres } from "../test/support/python";
import { median, report, time } from "./support/report";

const THREADS = 100_000;
const STEPS = 1000;
const REPEATS = 3;
/** Often enough to see the peak, which comes at the end and lasts. */
const SAMPLE_MILLISECONDS = 100;
const cli = path.resolve(__dirname, "../dist/cli.js");

type Postgres = new (url: string) => Record<"connect" | "query" | "end", (sql?: string) => Promise<unknown>>;
type Sqlite = new (file: string) => { exec(sql: string): { close(): void } };

/** Copies the checkpoints of `short` under other thread ids. Only the latest of each has to be read. */
const COPY = `WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ${THREADS})
  INSERT INTO checkpoints SELECT 'thread-' || (i * 7919 % 1000003), checkpoint_ns,
    substr(checkpoint_id, 1, 30) || (100000 + i), parent_checkpoint_id, type, checkpoint, metadata
  FROM n, checkpoints WHERE thread_id = 'short'`;

/** The resident memory of a process and its descendants, on Linux. */
function megabytesOf(pid: number): number {
  try {
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    const peak = Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    return children.reduce((sum, child) => sum + megabytesOf(Number(child)), peak);
  } catch {
    return 0;
  }
}

/** The CPU time of this process's finished descendants, on Linux, which counts it in hundredths of a second. */
function secondsOfChildren(): number {
  if (process.platform !== "linux") return NaN;
  const [user, system] = fs.readFileSync("/proc/self/stat", "utf8").split(") ").at(-1)!.split(" ").slice(13, 15);
  return (Number(user) + Number(system)) / 100;
}

async function measure(language: "JavaScript" | "Python", database: "SQLite" | "PostgreSQL"): Promise<void> {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  const cluster = database === "PostgreSQL" ? await startPostgres() : undefined;
  try {
    const modules = path.join(await savers(), "node_modules");
    const python = language === "Python" ? await pythonWithPostgres() : undefined;
    const program = python ? "chat.py" : "chat.mjs";
    const source = cluster?.url ?? path.join(cwd, "threads.db");
    fs.symlinkSync(modules, path.join(cwd, "node_modules"), "junction");
    fs.copyFileSync(path.join(__dirname, "support", program), path.join(cwd, program));
    const write = (thread: string, steps: number) =>
      execute(python ?? process.execPath, [program, source, thread, `${steps}`], { cwd });
    const flags = ["threads", source, "--program", program, ...(python ? ["--python", python] : [])];
    let peak = 0;
    async function threads(...more: string[]): Promise<{ wall: number; processor: number }> {
      const [walls, processors]: [number[], number[]] = [[], []];
      peak = 0;
      while (walls.length < REPEATS) {
        const before = secondsOfChildren();
        const running = execute(process.execPath, [cli, ...flags, ...more], { cwd });
        const sampler = setInterval(
          () => (peak = Math.max(peak, megabytesOf(running.child.pid!))),
          SAMPLE_MILLISECONDS,
        );
        walls.push(await time(() => running.finally(() => clearInterval(sampler))));
        processors.push(secondsOfChildren() - before);
      }
      return { wall: median(walls) / 1000, processor: median(processors) };
    }

    await write("short", 3);
    const startUp = await threads();
    const require = createRequire(path.join(modules, "index.js"));
    if (cluster) {
      const client = new (require("pg") as { Client: Postgres }).Client(source);
      await client.connect();
      await client.query(`${COPY}; ANALYZE`);
      await client.end();
    } else new (require("better-sqlite3") as Sqlite)(source).exec(COPY).close();
    const label = `${language}, ${database}:`;
    const listing = await threads();
    report(`${label} start-up, as a list of one thread`, startUp.wall, "s");
    report(`${label} the newest 50 of 100,000, beyond that`, listing.wall - startUp.wall, "s", 1);
    report(`${label} CPU time for that, without the server's`, listing.processor - startUp.processor, "s");
    await write("long", STEPS);
    const opening = await threads("--thread", "long", "--out", "out");
    report(`${label} record 1,000 steps, with start-up`, opening.wall, "s", 10);
    report(`${label} CPU time for that, without the server's`, opening.processor, "s");
    if (peak > 0) report(`${label} memory for that, of all processes`, peak, "MB", 1000);
    if (!cluster) report(`${label} the file`, fs.statSync(source).size / 1e6, "MB");
    report(`${label} the machine's load average`, os.loadavg()[0]!, "");
  } finally {
    await cluster?.stop();
    fs.rmSync(cwd, { recursive: true });
  }
}

async function main(): Promise<void> {
  for (const database of ["PostgreSQL", "SQLite"] as const) {
    for (const language of ["JavaScript", "Python"] as const) await measure(language, database);
  }
}

void main();
