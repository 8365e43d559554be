// What watching a program costs: whole commands, from start to exit, against the same program run alone.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../../scripts/bundle";
import { DebugClient } from "../../test/support/debug-client";
import { median, report, time } from "./report";

export interface Subject {
  /** Starts each label. */
  language: string;
  /** Takes a workload, a count and perhaps a saver, and prints its peak memory in MB. */
  program: string;
  /** The interpreter, for a Python program. */
  python?: string;
  saver: string;
}

interface Sample {
  milliseconds: number;
  megabytes: number;
}

/** The usual size has targets, and the saver beside it. At ten times that size the saver runs out of memory. */
const WORKLOADS = [
  { label: "1,000 steps of a 1 kB message", args: ["steps", "1000"], rounds: 5, isUsual: true },
  { label: "1,000 Send tasks", args: ["sends", "1000"], rounds: 5, isUsual: true },
  { label: "10,000 steps of a 1 kB message", args: ["steps", "10000"], rounds: 1, isUsual: false },
];

async function measure(executable: string, args: string[]): Promise<Sample> {
  let output = "";
  const milliseconds = await time(() => (output = execFileSync(executable, args, { encoding: "utf8" })));
  return { milliseconds, megabytes: Number(output) };
}

/** From the adapter's start to the program's end, with Continue at the entry and a breakpoint that is never met. */
function continueInDebugger({ program, python }: Subject, args: string[]): Promise<number> {
  return time(async () => {
    const client = new DebugClient();
    try {
      await client.launch({ program, python, args }, { nodes: ["elsewhere"] });
      await client.stopped();
      await client.request("continue", { threadId: client.threadId });
      if ((await client.ended()) !== 0) throw new Error(client.output());
    } finally {
      await client.close();
    }
  });
}

export async function reportOverhead(subject: Subject): Promise<void> {
  const { language, program, python, saver } = subject;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  const recording = path.join(folder, "run.superstep");
  const trace = [path.join(root, "dist/cli.js"), "trace", "--out", recording, ...(python ? ["--python", python] : [])];
  const alone = (args: string[]): Promise<Sample> => measure(python ?? process.execPath, [program, ...args]);
  try {
    for (const { label, args, rounds, isUsual } of WORKLOADS) {
      const [plain, traced, continued]: [Sample[], Sample[], number[]] = [[], [], []];
      while (plain.length < rounds) {
        plain.push(await alone(args));
        traced.push(await measure(process.execPath, [...trace, program, "--", ...args]));
        continued.push(await continueInDebugger(subject, args));
      }
      const middle = (samples: Sample[], key: keyof Sample): number => median(samples.map((sample) => sample[key]));
      const base = middle(plain, "milliseconds");
      const name = `${language}, ${label}`;
      report(`${name}: plain run`, base, "ms");
      report(`${name}: trace --out`, middle(traced, "milliseconds") / base, "x", isUsual ? 2 : undefined);
      report(`${name}: Continue in the debugger`, median(continued) / base, "x");
      report(`${name}: recording`, fs.statSync(recording).size / 1e6, "MB", isUsual ? 4 : 40);
      report(`${name}: peak memory, plain`, middle(plain, "megabytes"), "MB");
      report(`${name}: peak memory, traced`, middle(traced, "megabytes"), "MB");
      if (!isUsual) continue;
      const saved = await alone([...args, saver]);
      report(`${name}: ${saver}`, saved.milliseconds / base, "x");
      report(`${name}: peak memory, ${saver}`, saved.megabytes, "MB");
    }
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
