// The wheel as a Python team gets it: outside the checkout, with no Node on PATH, and under a project of ES modules.
import path from "node:path";
import { expect, test } from "vitest";
import { pythonEnvironment } from "../scripts/environments";
import { writeWheel } from "../scripts/wheel-file";
import { connect } from "./mcp/support";
import { startModelServer } from "./support/model-server";
import { CLASH, PYTHON } from "./support/programs";
import { makeProject, run } from "./support/project";

const AGENT = `import os, sys, urllib.request
from typing import TypedDict
from langgraph.graph import START, StateGraph

class State(TypedDict):
    answer: str

def ask(state):
    return {"answer": urllib.request.urlopen(os.environ["MODEL_SERVER"] + "/orders").read().decode()}

StateGraph(State).add_node(ask).add_edge(START, "ask").compile().invoke({})
print("ran in", sys.prefix)
`;
const SCRIPT = `import { Annotation, START, StateGraph } from "@langchain/langgraph";
await new StateGraph(Annotation.Root({ n: Annotation<number> })).addNode("count", () => ({ n: 1 })).addEdge(START, "count").compile().invoke({});`;

// Each installs LangGraph and 200 MB of Node.
test.runIf(process.env.SUPERSTEP_SLOW_TESTS && process.platform !== "win32").each(["pip", "uv"])(
  "installed with %s, it checks, traces, replays, tests and serves an agent",
  { timeout: 600_000 },
  async (installer) => {
    const files = { ...CLASH, "clash.py": PYTHON, "agent.py": AGENT, "script.ts": SCRIPT };
    const cwd = makeProject({ ...files, "package.json": '{ "type": "module" }' });
    const wheel = writeWheel(makeProject({}, null));
    // A name that Superstep would not find by itself, beside one that it would.
    const environment = path.join(cwd, "my tools");
    const python = path.join(environment, "bin/python");
    const uv = async () => path.join(await pythonEnvironment("uv", ["uv==0.14.0"]), "../uv");
    const packages = [wheel, "langgraph==1.3.6"];
    const steps = [
      ["python3", "-m", "venv", "--without-pip", ".venv"],
      ["python3", "-m", "venv", ...(installer === "uv" ? ["--without-pip"] : []), environment],
      installer === "uv"
        ? [await uv(), "pip", "install", "--python", python, ...packages]
        : [python, "-m", "pip", "install", "--no-compile", ...packages],
    ];
    for (const [command, ...args] of steps) {
      const { status, stderr } = await run(command!, args, { cwd });
      expect(status, stderr).toBe(0);
    }

    const server = await startModelServer();
    const command = path.join(environment, "bin/superstep");
    const env = { ...server.env, PATH: makeProject({}, null) };
    const superstep = async (status: number, ...args: string[]) => {
      const finished = await run(command, args, { cwd, env });
      expect(finished.status, finished.stdout + finished.stderr).toBe(status);
      return finished.stdout;
    };
    try {
      expect(await superstep(1, "check")).toMatch(/clash\.py.* missing-reducer.*graph\.ts.* missing-reducer/s);
      expect(await superstep(0, "explain", "unknown-key")).toMatch(/^# unknown-key/);
      expect(await superstep(0, "trace", "script.ts")).toContain("superstep 1: count");
      expect(await superstep(0, "trace", "--out", "run.superstep", "agent.py")).toBe(`ran in ${environment}\n`);
      expect(server.take()).toHaveLength(1);
      await superstep(0, "trace", "--replay", "run.superstep", "--offline", "agent.py");
      await superstep(0, "test", "run.superstep");
      expect(server.take()).toEqual([]);
    } finally {
      await server.close();
    }

    const { client, call } = await connect({ command, args: ["mcp"], cwd, env });
    const answers = [await call("check"), await call("show", { file: "run.superstep" })];
    await client.close();
    expect(answers.map(({ text }) => text)).toEqual([
      expect.stringContaining("missing-reducer"),
      expect.stringContaining("/orders"),
    ]);
  },
);
