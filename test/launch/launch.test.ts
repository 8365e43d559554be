import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { launch, type LaunchHost, parseOptions } from "../../src/launch";
import { DebugClient } from "../support/debug-client";
import { cli, makeProject, root } from "../support/project";
import { builderSource, expectGone, INVOKE, isAlive, REQUIRE } from "../support/tracing";

async function start(files: Record<string, string>, options: object, host: Partial<LaunchHost> = {}) {
  const output = { stdout: "", stderr: "" };
  const program = await launch(parseOptions({ cwd: makeProject(files), ...options }), {
    dist: path.join(root, "dist"),
    mode: "record",
    onProbe: () => {},
    onOutput: (stream, text) => void (output[stream] += text),
    ...host,
  });
  onTestFinished(() => program.stop());
  return { program, output };
}

test.each([
  ["throw new TypeError('no key')", 1, /^main\.cjs threw before it invoked a graph: TypeError: no key\nFix that/],
  ["require('./gone')", 1, /threw before it invoked a graph: Error: Cannot find module '\.\/gone'/],
  ["process.exit(3)", 3, /^main\.cjs exited with status 3 before it invoked a graph/],
  ["process.kill(process.pid, 'SIGKILL')", 137, /^main\.cjs was ended by SIGKILL/],
  ["", 0, /did not see it load LangGraph/],
  [REQUIRE, 0, /^main\.cjs ended without invoking a graph\. If it only exports one, set "graph"/],
])("explains a program that runs no graph: %s", async (source, status, diagnosis) => {
  const { program } = await start({ "main.cjs": source }, { program: "main.cjs" });
  expect(await program.exited).toMatchObject({ status, diagnosis: expect.stringMatching(diagnosis) });
});

test("explains a command that starts no Node, and refuses one that is not there", async () => {
  const { program } = await start({}, { runtimeExecutable: "git", runtimeArgs: ["--version"] });
  expect((await program.exited).diagnosis).toMatch(/^No probe attached to git --version/);
  await expect(start({}, { runtimeExecutable: "no-such-tool" })).rejects.toThrow(
    'Cannot start no-such-tool (not found). Install it, or set "runtimeExecutable" to its full path.',
  );
});

test("a flood of output waits for a slow reader, and all of it comes before the exit", async () => {
  let [length, reading, overlaps] = [0, false, 0];
  const source = `for (let i = 0; i < 2000; i++) console.log("語".repeat(4999));`;
  const onOutput = async (_stream: string, text: string) => {
    length += text.length;
    if (reading) overlaps++;
    reading = true;
    await new Promise(setImmediate);
    reading = false;
  };
  const { program } = await start({ "main.cjs": source }, { program: "main.cjs" }, { onOutput });
  await program.exited;
  expect(length).toBe(2000 * 5000);
  // Only what is left in the pipe at the exit is handed on without waiting.
  expect(overlaps).toBeLessThan(10);
});

describe("no process is left behind", () => {
  /** An orphan in a session of its own, a child with no environment, and a root that all ignore SIGTERM. */
  const STUBBORN = {
    "idle.cjs": `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000);
require("node:fs").appendFileSync("pids", process.pid + "\\n");`,
    "leave.cjs": `require("node:child_process").spawn(process.execPath, ["idle.cjs"], { detached: true, stdio: "ignore" }).unref();`,
    "main.cjs": `const { spawn, spawnSync } = require("node:child_process");
spawnSync(process.execPath, ["leave.cjs"]);
spawn(process.execPath, ["idle.cjs"], { env: {} });
require("node:fs").writeFileSync("folder", process.env.SUPERSTEP_LAUNCH);
require("./idle.cjs");`,
  };

  async function pidsIn(cwd: string): Promise<number[]> {
    const read = () => fs.readFileSync(path.join(cwd, "pids"), "utf8").trim().split("\n").map(Number);
    await expect.poll(read, { timeout: 60_000 }).toHaveLength(3);
    return read();
  }

  test("after Stop", async () => {
    const cwd = makeProject(STUBBORN);
    const { program } = await start({}, { cwd, program: "main.cjs" });
    const pids = await pidsIn(cwd);
    await program.stop();
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await program.exited).toEqual({ status: 137, signal: "SIGKILL" });
    expect(fs.existsSync(fs.readFileSync(path.join(cwd, "folder"), "utf8"))).toBe(false);
  });

  test("when the launcher itself is killed", async () => {
    const cwd = makeProject(STUBBORN);
    const launcher = spawn(process.execPath, [cli, "trace", "main.cjs"], { cwd, stdio: "ignore" });
    const pids = await pidsIn(cwd);
    launcher.kill("SIGKILL");
    await expectGone(pids);
    const folder = fs.readFileSync(path.join(cwd, "folder"), "utf8");
    await expect.poll(() => fs.existsSync(folder), { timeout: 30_000 }).toBe(false);
  });
});

describe("in a terminal", () => {
  const CHAT = `${REQUIRE}\n${builderSource()}
console.log("pid", process.pid, process.env.KEY, process.env.FROM_SHELL);
(async () => {
  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    console.log((await builder.compile().invoke({ log: [line] })).log.join());
  }
  process.exitCode = 4;
})();`;

  async function chat() {
    const client = new DebugClient();
    onTestFinished(() => client.close());
    const opened = new Promise<Parameters<NonNullable<DebugClient["terminal"]>>[0]>((open) => (client.terminal = open));
    const program = path.join(makeProject({ "chat.cjs": CHAT }), "chat.cjs");
    const launched = client.launch(
      { program, console: "integratedTerminal", env: { KEY: "hush" } },
      { abilities: { supportsRunInTerminalRequest: true } },
    );
    const request = await opened;
    const env = { ...process.env, ...request.env, FROM_SHELL: "shell" };
    const shell = spawn(request.args[0]!, request.args.slice(1), { cwd: request.cwd, env });
    let screen = "";
    shell.stdout.on("data", (text) => (screen += text));
    await launched;
    shell.stdin.write("hi\n");
    expect(await client.where()).toMatch(/^entry/);
    return { client, request, shell, screen: () => screen };
  }

  test("a chat loop reads its turns, and its exit status comes back", async () => {
    const { client, request, shell, screen } = await chat();
    const closed = once(shell, "close");
    expect(JSON.stringify(request)).not.toContain("hush");
    expect(await client.view("State")).toContain('["hi"]');
    await client.request("continue", { threadId: client.threadId });
    shell.stdin.end("again\n");
    expect(await client.ended()).toBe(4);
    await closed;
    expect(screen()).toMatch(/^pid \d+ hush shell\nhi,first,second\nagain,first,second\n$/);
  });

  test("Stop ends the program there", async () => {
    const { client, shell, screen } = await chat();
    await client.request("disconnect", {});
    await expectGone([shell.pid!, Number(/pid (\d+)/.exec(screen())![1])]);
    expect(screen()).not.toContain("first");
  });

  test("a client that refuses gets a message", async () => {
    const runInTerminal = () => Promise.reject(new Error("no shell"));
    await expect(
      start({ "main.cjs": "" }, { program: "main.cjs", console: "integratedTerminal" }, { runInTerminal }),
    ).rejects.toThrow('The program could not be started in a terminal (no shell). Set "console" to "internalConsole".');
  });
});

test("opening the line debugger adds nothing to the program's output", async () => {
  let port;
  const onProbe: LaunchHost["onProbe"] = (probe) => {
    const listening = probe.request({ type: "listen" }).then((reply) => (port = reply.port));
    probe.on("event", (event) => {
      if (event.type === "stop") void listening.then(() => probe.send({ type: "resume", run: event.run }));
    });
  };
  const files = { "main.cjs": `${REQUIRE}\n${builderSource("console.error('own')")}\n${INVOKE}` };
  const { program, output } = await start(files, { program: "main.cjs" }, { mode: "step", onProbe });
  expect(await program.exited).toEqual({ status: 0 });
  expect(port).toBeGreaterThan(0);
  expect(output).toEqual({ stdout: "first,second\n", stderr: "own\n" });
});
