// The built probe in real processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { PROBE_VARIABLE } from "../../../src/runtime/protocol";
import { makeProject, run } from "../../support/project";
import { debug, dist, type OnEvent } from "./support/launched";

const GRAPH = `const { Annotation, Send, StateGraph } = require("@langchain/langgraph");
const State = Annotation.Root({ log: Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }) });
const build = (second) => new StateGraph(State)
  .addNode("first", () => ({ log: ["x".repeat(3e6)] }))
  .addNode("second", second)
  .addEdge("__start__", "first")
  .addEdge("first", "second");
`;

const debugCode = (code: string, onEvent?: OnEvent) =>
  debug(makeProject({ "main.cjs": GRAPH + code }), "main.cjs", onEvent);

describe("the probe's connection", () => {
  it("does not change when timers fire, and loses nothing to process.exit", async () => {
    const code = `setImmediate(() => console.log("timer"));
      build(() => ({ log: ["b"] })).compile().invoke({}).then(() => { console.log("done"); process.exit(7); });`;
    const folder = makeProject({ "main.cjs": GRAPH + code });
    const [alone, traced] = await Promise.all([
      run(process.execPath, ["main.cjs"], { cwd: folder }),
      debug(folder, "main.cjs"),
    ]);
    expect(traced).toMatchObject(alone);
    expect(traced.all("end")).toMatchObject([{ status: "done" }]);
  });

  it.each([
    ["a node", "build((state) => state.missing.field)"],
    ["a node that has waited", `build(async () => { await null; throw new Error("late"); })`],
    ["a merge", `build(() => ({ log: { get [Symbol.isConcatSpreadable]() { throw new Error("odd"); } } }))`],
  ])("lets Node report the uncaught error of %s as it would alone", async (where, builder) => {
    const folder = makeProject({ "main.cjs": `${GRAPH}${builder}.compile().invoke({});` });
    const outcomes = await Promise.all([
      run(process.execPath, ["main.cjs"], { cwd: folder }),
      debug(folder, "main.cjs"),
    ]);
    const [alone, traced] = outcomes.map(({ stderr }) => stderr.replace(/[\da-f-]{36}/, "id").split("\n"));
    const compared = where === "a merge" ? 7 : Infinity;
    expect(alone![2]).toContain("^");
    expect(traced!.slice(0, compared)).toEqual(alone!.slice(0, compared));
  });

  it("has sent every whole step when the program is killed in the next", async () => {
    const traced = await debugCode(`build(() => process.kill(process.pid, "SIGKILL")).compile().invoke({});`);
    expect(traced.all("merge").map(({ step }) => step)).toEqual([0, 1]);
    expect(traced.all("plan").at(-1)?.tasks).toMatchObject([{ node: "second" }]);
  });

  it("has sent every step when the program is killed after many quick ones", async () => {
    const traced = await debugCode(`let count = 0;
      new StateGraph(State).addNode("a", () => (++count === 300 && process.kill(process.pid, "SIGKILL"), { log: [count] }))
        .addEdge("__start__", "a").addEdge("a", "a").compile().invoke({}, { recursionLimit: 999 });`);
    expect(traced.all("merge").at(-1)?.step).toBe(299);
  });

  it("ends a cancelled task's subgraph as cancelled when the program dies before that ends", async () => {
    const traced = await debugCode(`let fail;
      build(build(() => new Promise(() => fail(new Error("broken")))).compile())
        .addNode("bad", () => new Promise((_, reject) => (fail = reject))).addEdge("first", "bad").compile().invoke({});`);
    expect(traced.all("end").map(({ status }) => status)).toEqual(["error", "cancelled"]);
  });

  it("keeps a stopped program alive, and lets it crash as it would alone", async () => {
    const traced = await debugCode(
      `build(() => { throw new Error("broken"); }).compile().invoke({});`,
      (event, probe) => event.type === "stop" && setTimeout(() => probe.send({ type: "resume", run: event.run }), 50),
    );
    expect(traced.all("stop").map(({ reason }) => reason)).toEqual(["step", "step", "exception"]);
    expect(traced.all("end")).toMatchObject([{ status: "error", error: { message: "broken", source: { line: 8 } } }]);
    expect(traced.status).toBe(1);
  });

  it.each([
    ["closes at once", "socket.destroy()"],
    [
      "goes away at a stop",
      `socket.write('{"type":"welcome","mode":"step"}\\n'); socket.on("data", (text) => text.includes('"stop"') && socket.destroy())`,
    ],
  ])("leaves the program running when the debugger %s", async (_, behaviour) => {
    const folder = makeProject({
      "main.cjs": `${GRAPH}build(() => ({ log: ["b"] })).compile().invoke({}).then(({ log }) => console.log(log[1]));`,
      "debugger.cjs": `const server = require("net").createServer((socket) => { ${behaviour} }).listen(0, "127.0.0.1", () => {
        const env = { ${PROBE_VARIABLE}: server.address().port + ":secret" };
        require("child_process").spawn(process.execPath, ["--require", process.argv[2], "main.cjs"], { env, stdio: "inherit" })
          .on("exit", (status) => process.exit(status));
      });`,
    });
    const finished = await run(process.execPath, ["debugger.cjs", path.join(dist, "node-preload.js")], { cwd: folder });
    expect(finished).toEqual({ status: 0, stdout: "b\n", stderr: "" });
  });
});

describe("a LangGraph that the probe does not know", () => {
  it("gets a message, and the program still runs", async () => {
    const code = `class Pregel { lg_is_pregel = true; nodes = {}; channels = {};
        async _runLoop(params) { console.log("ran"); } }
      new Pregel()._runLoop({ loop: {}, runner: {} });`;
    const traced = await debug(makeProject({ "main.cjs": code }), "main.cjs");
    expect(traced).toMatchObject({ status: 0, stdout: "ran\n" });
    expect(traced.all("problem")).toMatchObject([{ message: expect.stringContaining("it has no loop.step") }]);
  });

  it("runs on after a fault in the probe in mid-run", async () => {
    const traced = await debugCode(
      `const graph = build(() => { graph.builder.branches = null; return { log: ["b"] }; }).compile();
      graph.invoke({}).then(({ log }) => console.log(log[1]));`,
      (event, probe) => event.type === "stop" && probe.send({ type: "resume", run: event.run }),
    );
    expect(traced).toMatchObject({ status: 0, stdout: "b\n" });
    expect(traced.all("problem")).toMatchObject([{ message: expect.stringContaining("could not follow a run") }]);
  });
});

it("records the causes of a node's error, also where they form a circle", async () => {
  const traced = await debugCode(`const inner = new TypeError("inner");
    inner.cause = new Error("outer", { cause: inner });
    build(() => { throw inner.cause; }).compile().invoke({}).catch(() => {});`);
  expect(traced.all("task").at(-1)!.error?.stack).toMatch(/^Error: outer\n.*\nCaused by: TypeError: inner\n/s);
});

describe("source positions", () => {
  it.each(["inline", "linked"] as const)("go through a minified bundle's %s source map", async (sourcemap) => {
    const folder = makeProject({
      "my src/nodes.ts": `interface Unused {}\n\nexport function second(): never {\n  throw new Error("broken");\n}\n`,
      "my src/main.js": `${GRAPH}build(require("./nodes").second.bind(null)).compile().invoke({}).catch(() => {});`,
    });
    const outfile = path.join(folder, "out/main.cjs");
    buildSync({
      entryPoints: [path.join(folder, "my src/main.js")],
      outfile,
      sourcemap,
      bundle: true,
      minify: true,
      platform: "node",
      packages: "external",
    });
    const traced = await debug(folder, "out/main.cjs");
    const file = path.join(folder, "my src/nodes.ts");
    expect(traced.all("graph")[0].shape.nodes).toMatchObject([
      { source: { file: path.join(folder, "my src/main.js"), line: 4 } },
      { source: { file, line: 3 } },
    ]);
    expect(traced.all("end")[0].error?.source).toMatchObject({ file, line: 4 });
  });
});

describe("Step Into", () => {
  /** A line debugger at its simplest: it says when it has attached, and prints `name` wherever the program pauses. */
  const LINE_DEBUGGER = `const [{ webSocketDebuggerUrl }] = await (await fetch("http://127.0.0.1:" + process.argv[2] + "/json/list")).json();
    const socket = new WebSocket(webSocketDebuggerUrl);
    const send = (id, method, params) => socket.send(JSON.stringify({ id, method, params }));
    socket.onopen = () => { send(0, "NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true }); send(1, "Debugger.enable"); };
    socket.onmessage = ({ data }) => {
      const { id, method, params, result } = JSON.parse(data);
      if (id === 1) console.log("attached");
      if (id === 2) { console.log("name is", result.result.value); send(3, "Debugger.resume"); }
      if (method === "NodeRuntime.waitingForDisconnect") process.exit();
      if (method !== "Debugger.paused") return;
      const [{ callFrameId, location }] = params.callFrames;
      console.log("line", location.lineNumber + 1);
      send(2, "Debugger.evaluateOnCallFrame", { callFrameId, expression: "name" });
    };`;
  const PROGRAM = `build(() => ({})).addNode("work", (name) => {
      console.log(name);
    }).addConditionalEdges("second", () => ["p", "q", "r"].map((name) => new Send("work", name))).compile().invoke({});`;

  it.each([true, false])(
    "stops in the chosen Send's node, and nowhere else (line debugger attached: %s)",
    async (attached) => {
      const folder = makeProject({ "main.cjs": GRAPH + PROGRAM, "line.mjs": LINE_DEBUGGER });
      let transcript = "";
      let closed: Promise<unknown> | undefined;
      let into: string | undefined;
      const traced = await debug(folder, "main.cjs", async (event, probe) => {
        if (event.type === "plan") into = event.tasks.find(({ argument }) => argument === "q")?.id;
        if (event.type !== "stop") return;
        if (attached && !closed) {
          const { port } = await probe.request({ type: "listen" });
          const client = spawn(process.execPath, ["--experimental-websocket", "line.mjs", String(port)], {
            cwd: folder,
          });
          closed = once(client, "close");
          await once(
            client.stdout.on("data", (text) => (transcript += text)),
            "data",
          );
        }
        probe.send({ type: "resume", run: event.run, into });
      });
      await closed;
      expect(traced).toMatchObject({ status: 0, stdout: "p\nq\nr\n" });
      expect(transcript).toBe(attached ? "attached\nline 9\nname is q\n" : "");
    },
  );
});

describe("a line debugger", () => {
  /** Skips `library.cjs`. At the first pause it waits `PAUSE`, and then steps into the next call. */
  const PAUSE = 3000;
  const LINE_DEBUGGER = `const socket = new WebSocket(process.argv[2]);
    const send = (id, method, params) => socket.send(JSON.stringify({ id, method, params }));
    const moves = ["stepOver", "stepInto", "resume"];
    socket.onopen = () => {
      send(0, "NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true });
      send(0, "Debugger.enable");
      send(1, "Debugger.setBlackboxPatterns", { patterns: ["library"] });
    };
    socket.onmessage = ({ data }) => {
      const { id, method, params } = JSON.parse(data);
      if (id === 1) console.log("attached");
      if (method === "NodeRuntime.waitingForDisconnect") process.exit();
      if (method !== "Debugger.paused") return;
      console.log(params.callFrames[0].functionName);
      setTimeout(() => send(0, "Debugger." + moves.shift()), moves.length === 3 ? ${PAUSE} : 0);
    };`;

  it("stops the clocks of tasks and timeouts while it pauses, and still skips its files", async () => {
    const code = `const library = require("./library.cjs");
      const graph = build(async function node() {
        debugger;
        library(function callback() {});
        await new Promise((resolve) => setTimeout(resolve, 20));
        return {};
      }).compile();
      graph.stepTimeout = ${PAUSE};
      graph.invoke({}).then(() => console.log("done"));`;
    const files = {
      "main.cjs": GRAPH + code,
      "library.cjs": "module.exports = function skipped(callback) { callback(); };",
      "line.mjs": LINE_DEBUGGER,
    };
    const folder = makeProject(files);
    let transcript = "";
    let closed: Promise<unknown> | undefined;
    const traced = await debug(folder, "main.cjs", async (event, probe) => {
      if (event.type !== "stop") return;
      if (!closed) {
        const { url } = await probe.request({ type: "listen" });
        const client = spawn(process.execPath, ["--experimental-websocket", "line.mjs", url!], { cwd: folder });
        closed = once(client, "close");
        await once(
          client.stdout.on("data", (text) => (transcript += text)),
          "data",
        );
      }
      probe.send({ type: "resume", run: event.run });
    });
    await closed;
    expect(traced).toMatchObject({ status: 0, stdout: "done\n" });
    expect(transcript).toBe("attached\nnode\nnode\ncallback\n");
    expect(traced.all("task").at(-1)!.milliseconds).toBeLessThan(PAUSE);
  });
});
