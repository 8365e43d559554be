// What recording costs: whole commands, from start to exit, against the same program run alone.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../scripts/bundle";
import { median, report, time } from "./support/report";

const ROUNDS = 5;
const program = path.join(__dirname, "support/traced.mjs");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
const recording = path.join(folder, "run.superstep");

/** The wall time, and the peak memory that the program reports. */
async function measure(...args: string[]): Promise<{ milliseconds: number; megabytes: number }> {
  let output = "";
  const milliseconds = await time(() => (output = execFileSync(process.execPath, args, { encoding: "utf8" })));
  return { milliseconds, megabytes: Number(output) };
}

async function compare(label: string, workload: string): Promise<void> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const plain = await measure(program, workload, "1000");
    const traced = await measure(
      path.join(root, "dist/cli.js"),
      "trace",
      "--out",
      recording,
      program,
      "--",
      workload,
      "1000",
    );
    rounds.push({ plain, traced });
  }
  const saved = await measure(program, workload, "1000", "MemorySaver");
  const plainTime = median(rounds.map(({ plain }) => plain.milliseconds));
  report(`${label}: plain run`, plainTime, "ms");
  report(`${label}: trace --out`, median(rounds.map(({ traced }) => traced.milliseconds)) / plainTime, "x", 2);
  report(`${label}: MemorySaver`, saved.milliseconds / plainTime, "x");
  report(`${label}: recording`, fs.statSync(recording).size / 1e6, "MB", 4);
  report(`${label}: peak memory, plain`, median(rounds.map(({ plain }) => plain.megabytes)), "MB");
  report(`${label}: peak memory, traced`, median(rounds.map(({ traced }) => traced.megabytes)), "MB");
  report(`${label}: peak memory, MemorySaver`, saved.megabytes, "MB");
}

async function main(): Promise<void> {
  try {
    await compare("1,000 steps of a 1 kB message", "steps");
    await compare("1,000 Send tasks", "sends");
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

void main();
