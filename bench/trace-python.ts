// What recording a Python program costs: whole commands, from start to exit, against the same program run alone.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../scripts/bundle";
import { pythons } from "../test/support/python";
import { median, report, time } from "./support/report";

const ROUNDS = 5;
const WORKLOADS = { steps: "Python, 1,000 steps of a 1 kB message", sends: "Python, 1,000 Send tasks" };

async function main(): Promise<void> {
  const python = await pythons.newest();
  const program = path.join(__dirname, "support/traced.py");
  const out = path.join(os.tmpdir(), `superstep-bench-${process.pid}.superstep`);
  const trace = [path.join(root, "dist/cli.js"), "trace", "--out", out, "--python", python, program, "--"];
  for (const [workload, label] of Object.entries(WORKLOADS)) {
    const [plain, traced]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      plain.push(await time(() => execFileSync(python, [program, workload, "1000"])));
      traced.push(await time(() => execFileSync(process.execPath, [...trace, workload, "1000"])));
    }
    const saved = await time(() => execFileSync(python, [program, workload, "1000", "InMemorySaver"]));
    report(`${label}: plain run`, median(plain), "ms");
    report(`${label}: trace --out`, median(traced) / median(plain), "x", 2);
    report(`${label}: InMemorySaver`, saved / median(plain), "x");
    report(`${label}: recording`, fs.statSync(out).size / 1e6, "MB", 4);
    fs.rmSync(out);
  }
}

void main();
