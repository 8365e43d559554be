// A graph of langgraph.json must see the same variables, modules and arguments as under LangGraph's own servers.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { nodeEnvironment, pythonEnvironment } from "../../scripts/environments";
import { connect } from "../debugger/support";
import { freePort, OFFLINE } from "../support/frameworks";
import { makeProject, superstep } from "../support/project";

const ENV_FILE = `PASSWORD=pa#ss\r\nDB_HOST=db\r\nURL=pg://\${DB_HOST}/x\r\nQUOTED="a \\"b\\""\r\nMODEL=file\r\n`;
const NAMES = JSON.stringify(["PASSWORD", "URL", "QUOTED", "MODEL"]);
const SHELL = {
  MODEL: "shell",
  LANGGRAPH_NO_VERSION_CHECK: "true",
  LANGGRAPH_CLI_NO_ANALYTICS: "1",
  LANGSMITH_TRACING: "false",
};
const context = { user: "ann" };

const PYTHON = `import json, os, subprocess, sys
import tools, words
from langgraph.graph import START, StateGraph
from langgraph_sdk.runtime import ServerRuntime

def showing(given):
    def look(state):
        child = subprocess.check_output(["python", "-c", "import sys; print(sys.prefix)"], text=True)
        seen = {name: os.environ[name] for name in ${NAMES}}
        with open("seen", "a") as file:
            print(json.dumps({**seen, "given": given, "samePython": os.path.samefile(child.strip(), sys.prefix)}), file=file)
    return StateGraph(dict).add_node(look).add_edge(START, "look").compile()

def user(runtime):
    return runtime.execution_runtime and runtime.execution_runtime.context

def of_runtime(runtime: ServerRuntime):
    return showing(user(runtime))

def of_both(settings, runtime: ServerRuntime):
    return showing(["configurable" in settings, user(runtime)])

def of_optional(settings=None):
    return showing(settings is not None)
`;

const JAVASCRIPT = `import fs from "node:fs";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
export function graph(config, runtime) {
  const seen = Object.fromEntries(${NAMES}.map((name) => [name, process.env[name]]));
  const given = ["configurable" in config, runtime];
  return new StateGraph(Annotation.Root({ a: Annotation() }))
    .addNode("look", () => void fs.appendFileSync("seen", JSON.stringify({ ...seen, given }) + "\\n"))
    .addEdge(START, "look")
    .compile();
}
`;

/** What each graph saw in the server that `command` starts, and then in `trace`. */
async function seenByBoth(cwd: string, command: string, ids: string[], env = {}): Promise<[unknown[], unknown[]]> {
  const takeSeen = (): unknown[] => {
    const lines = fs.readFileSync(path.join(cwd, "seen"), "utf8").trim().split("\n");
    fs.rmSync(path.join(cwd, "seen"));
    return lines.map((line) => JSON.parse(line) as unknown);
  };
  const port = await freePort();
  const runtimeArgs = ["dev", "--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", `${port}`];
  const client = connect();
  await client.launch({ runtimeExecutable: command, runtimeArgs, cwd, env: { ...SHELL, ...env }, noDebug: true });
  const isUp = () =>
    fetch(`http://127.0.0.1:${port}/ok`).then(
      ({ ok }) => ok,
      () => false,
    );
  await expect.poll(isUp, { timeout: 300_000, interval: 500 }).toBe(true);
  for (const id of ids) {
    const body = JSON.stringify({ assistant_id: id, input: { a: 1 }, context });
    const headers = { "content-type": "application/json" };
    await (await fetch(`http://127.0.0.1:${port}/runs/wait`, { method: "POST", headers, body })).text();
  }
  await client.close();
  const served = takeSeen();
  for (const id of ids) {
    const flags = ["--graph", id, "--input", '{"a":1}', "--context", JSON.stringify(context)];
    expect(await superstep(["trace", ...flags], { cwd, env: SHELL })).toMatchObject({ status: 0, stderr: "" });
  }
  return [served, takeSeen()];
}

// The servers take minutes to install.
describe.runIf(process.env.SUPERSTEP_SLOW_TESTS)("a graph sees what it sees", { timeout: 900_000 }, () => {
  test("in langgraph dev, which is found in the project's virtual environment", async () => {
    const ids = ["of_runtime", "of_both", "of_optional"];
    const graphs = Object.fromEntries(ids.map((id) => [id, `./app/graph.py:${id}`]));
    const manifest = JSON.stringify({ dependencies: [".", "libs", "./kit"], graphs, env: ".env" });
    const modules = { "libs/words.py": "", "kit/__init__.py": "", "kit/tools.py": "", "app/graph.py": PYTHON };
    const cwd = makeProject({ "langgraph.json": manifest, ".env": ENV_FILE, ...modules }, null);
    const python = await pythonEnvironment("python-server", ["langgraph-cli[inmem]"]);
    fs.symlinkSync(path.resolve(python, "../.."), path.join(cwd, ".venv"), "junction");
    const [served, traced] = await seenByBoth(cwd, "langgraph", ids);
    expect(served[0]).toMatchObject({ PASSWORD: "pa#ss", MODEL: "file", given: context, samePython: true });
    expect(traced).toEqual(served);
  });

  test("in langgraphjs dev", async () => {
    const modules = await nodeEnvironment("langgraphjs", {
      "@langchain/core": "1.5.1",
      "@langchain/langgraph": "1.7.5",
      "@langchain/langgraph-cli": "1.7.0",
      typescript: "5.9.3",
    });
    const manifest = JSON.stringify({ node_version: "20", graphs: { agent: "./graph.mjs:graph" }, env: ".env" });
    const files = { "langgraph.json": manifest, ".env": ENV_FILE, "graph.mjs": JAVASCRIPT, "offline.cjs": OFFLINE };
    const cwd = makeProject(files, modules);
    const [served, traced] = await seenByBoth(cwd, "langgraphjs", ["agent"], {
      NODE_OPTIONS: "--require ./offline.cjs",
    });
    expect(served[0]).toMatchObject({ PASSWORD: "pa", MODEL: "shell" });
    expect(traced).toEqual(served);
  });
});
