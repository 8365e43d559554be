import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import type { DebugClient } from "../support/debug-client";
import { connect, debug, fixtures, isAlive } from "./support";

async function pidOf(client: DebugClient): Promise<number> {
  await client.printed("pid");
  return Number(/pid (\d+)/.exec(client.output())![1]);
}

test.each([
  ["killed", "doomed", process.platform === "win32" ? 1 : 137],
  ["exit", "quitter", 3],
])("a program that ends in mid-step (%s) is reported, and its state is kept", async (scene, node, status) => {
  const client = await debug(scene);
  await client.stopped();
  expect(await client.step("next")).toBe("terminated");
  expect(await client.ended()).toBe(status);
  expect(client.output("important")).toContain(`ended in superstep 1 of ${node}, before ${node} had finished`);
  expect((await client.request("evaluate", { expression: "log" })).result).toBe("[]");
});

test("an editor that vanishes during a stop leaves no process", async () => {
  const client = await debug("pid nested");
  await client.stopped();
  const pid = await pidOf(client);
  await client.close();
  expect([isAlive(pid), client.adapter.exitCode]).toEqual([false, 0]);
});

test("a flood of output arrives whole", async () => {
  const client = await debug("flood");
  await client.stopped();
  expect(await client.walk("next", "next")).toContain("terminated");
  expect(client.output("stdout") === `${"é".repeat(499)}\n`.repeat(20_000) + 'flood {"log":[],"count":0}\n').toBe(true);
});

test("a node that never returns is named by Pause, and views and Stop still work", async () => {
  const client = await debug("pid hang");
  await client.stopped();
  await client.request("next", { threadId: client.threadId });
  await client.printed("hanging");
  await client.request("pause", { threadId: client.threadId });
  await client.printed("Still running: hang.");
  expect(await client.evaluate("count")).toBe("7");
  await client.request("terminate");
  await client.ended();
  expect(isAlive(await pidOf(client))).toBe(false);
});

test("100 runs at once are 100 threads, and one Continue lets them all go", async () => {
  const client = await debug("crowd");
  for (let run = 0; run < 100; run++) await client.stopped();
  expect((await client.request("threads")).threads).toHaveLength(100);
  expect(await client.request("continue", { threadId: 1 })).toEqual({ allThreadsContinued: true });
  expect(await client.ended()).toBe(0);
  expect([client.output("stdout"), client.events("stopped").length]).toEqual(["crowd 100\n", 100]);
});

test.skipIf(process.platform === "win32")("a run that the program aborts during a stop is reported", async () => {
  const client = await debug("pid abort");
  await client.stopped();
  process.kill(await pidOf(client), "SIGUSR2");
  await client.printed("while it was stopped");
  expect(await client.step("continue")).toBe("terminated");
  expect(await client.ended()).toBe(1);
});

test("a program in the client's terminal reads its input there", async () => {
  const client = connect();
  client.terminal = ({ args: [command, ...args], cwd, env }) => {
    const variables = Object.entries({ ...process.env, ...env }).filter(([, value]) => value !== null);
    spawn(command!, args, { cwd, env: Object.fromEntries(variables) as NodeJS.ProcessEnv }).stdin.end("typed\n");
  };
  const configuration = { program: `${fixtures}/scenes.mjs`, args: ["typed"], console: "integratedTerminal" };
  await client.launch(configuration, { abilities: { supportsRunInTerminalRequest: true } });
  await client.stopped();
  expect(await client.evaluate("word")).toBe('"typed"');
  expect(await client.step("continue")).toBe("terminated");
  expect(await client.ended()).toBe(0);
});
