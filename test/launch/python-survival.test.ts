// The bad days of ../survival.test.ts and cli/trace.test.ts, for a Python program.
import { expect, test } from "vitest";
import { pythonProject } from "../runtime/python/support/project";
import { pythons } from "../support/python";
import { expectGone, traced } from "../support/tracing";
import { connect } from "../debugger/support";

const project = (source: string) =>
  pythonProject({ "main.py": `import asyncio, os, signal, threading\nfrom agent import *\n${source}\n` });

async function debug(source: string) {
  const client = connect();
  const cwd = project(`print("pid", os.getpid(), flush=True)\n${source}`);
  await client.launch({ cwd, program: "main.py", python: await pythons.newest() });
  await client.stopped();
  await expect.poll(() => client.output("stdout"), { timeout: 60_000 }).toMatch(/^pid \d+\s/);
  return { client, pid: parseInt(client.output("stdout").slice(4)) };
}

test("values past the limits are marked, and a kill in mid-step loses nothing", async () => {
  const cwd = project(`
def huge(state):
    deep = {}
    for _ in range(100_000):
        deep = {"deep": deep}
    return {"log": [deep, "x" * 70_000_000]}
def doomed(state):
    os.kill(os.getpid(), signal.SIGKILL)
chain(plain, huge, doomed).compile().invoke({"log": []})`);
  const env = { NODE_OPTIONS: "--max-old-space-size=512" };
  const { runs, recording, stderr } = await traced(cwd, ["--python", await pythons.newest(), "main.py"], { env });
  expect([runs, recording.runs[0]!.status, recording.cutOff, stderr]).toEqual([
    ["plain,huge,doomed"],
    "lost",
    false,
    "",
  ]);
  const events = JSON.stringify(recording.events);
  expect(["levels deep", "more characters)"].filter((mark) => !events.includes(mark))).toEqual([]);
});

test("100 runs at once, a flood of output and a node that never returns, until Stop", async () => {
  const { client, pid } = await debug(`
async def crowd():
    graph = chain(awaited).compile()
    await asyncio.gather(*(graph.ainvoke({"log": []}) for _ in range(100)))
def hang(state):
    print(("é" * 499 + "\\n") * 5000 + "hanging")
    threading.Event().wait()
asyncio.run(crowd())
chain(plain, hang).compile().invoke({"log": []})`);
  for (let run = 1; run < 100; run++) await client.stopped();
  expect((await client.request("threads")).threads).toHaveLength(100);
  await client.request("continue", { threadId: client.threadId });
  await client.printed("hanging");
  expect(client.output("stdout").match(/é{499}/g)).toHaveLength(5000);

  await client.request("pause", { threadId: (await client.request("threads")).threads.at(-1).id });
  await client.printed("Still running: hang.");
  await client.request("terminate");
  await client.ended();
  await expectGone([pid]);
});

test("an editor that vanishes during a stop leaves no process", async () => {
  const { client, pid } = await debug(`graph.invoke({"log": []})\nthreading.Event().wait()`);
  await client.close();
  await expectGone([pid]);
});

test("a program that exits in mid-step is reported, and its state is kept", async () => {
  const { client } = await debug(`
def quitter(state):
    os._exit(3)
chain(quitter).compile().invoke({"log": ["kept"]})`);
  expect(await client.step("next")).toBe("terminated");
  expect(await client.ended()).toBe(3);
  expect(client.output("important")).toContain("before quitter had finished");
  expect((await client.request("evaluate", { expression: "log" })).result).toBe('["kept"]');
});
