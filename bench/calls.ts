// What recording its model and tool calls costs a JavaScript agent, with the real OpenAI client on loopback.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../scripts/bundle";
import { execute } from "../scripts/environments";
import { nodeWithClients } from "../test/runtime/node/support/clients";
import { startModelServer } from "../test/support/model-server";
import { median, report } from "./support/report";

const ROUNDS = 3;
const TURNS = 200;

async function main(): Promise<void> {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  fs.symlinkSync(path.join(await nodeWithClients(), "node_modules"), path.join(cwd, "node_modules"), "junction");
  fs.copyFileSync(path.join(__dirname, "support/agent.mjs"), path.join(cwd, "agent.mjs"));
  const server = await startModelServer();
  const cpuTime = async (...args: string[]): Promise<number> => {
    const { stdout } = await execute(process.execPath, args, { cwd, env: { ...process.env, ...server.env } });
    server.take();
    return Number(stdout);
  };
  try {
    for (const graph of ["agent", "oneNode"]) {
      const [plain, traced]: [number[], number[]] = [[], []];
      while (plain.length < ROUNDS) {
        plain.push(await cpuTime("agent.mjs", `${TURNS}`, graph));
        traced.push(
          await cpuTime(path.join(root, "dist/cli.js"), "trace", "--out", "run", "agent.mjs", "--", `${TURNS}`, graph),
        );
      }
      const name = `Node, ${TURNS} turns of a model and a tool${graph === "oneNode" ? " in one node" : ""}`;
      report(`${name}: CPU time, traced`, median(traced) / median(plain), "x", 2);
      if (graph === "oneNode")
        report(`${name}: added to a call`, (median(traced) - median(plain)) / (2 * TURNS + 1), "ms", 2);
      report(`${name}: recording`, fs.statSync(path.join(cwd, "run")).size / 1e6, "MB");
    }
  } finally {
    await server.close();
    fs.rmSync(cwd, { recursive: true });
  }
}

void main();
