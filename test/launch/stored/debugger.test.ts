import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { connect } from "../../debugger/support";
import { run } from "../../support/project";
import { type Language, makeStoredProject, type Project } from "./support/projects";

describe.each<Language>(["javascript", "python"])("a stored thread in the debugger, in %s", (language) => {
  let project: Project;
  const file = (name: string): string => path.join(project.cwd, name);
  const app = (): string => file(language === "python" ? "app.py" : "app.mjs");

  beforeAll(async () => {
    project = await makeStoredProject(language);
    const { status, stderr } = await run(project.python ?? process.execPath, [project.writer, "threads.db"], project);
    expect(status, stderr).toBe(0);
  });

  async function open(thread: string) {
    fs.writeFileSync(file("ran.txt"), "");
    const client = connect();
    await client.launch({ checkpoints: "threads.db", thread, cwd: project.cwd, python: project.python });
    await client.stopped();
    return client;
  }
  const ran = (): string[] => fs.readFileSync(file("ran.txt"), "utf8").split("\n").filter(Boolean);

  it("steps to yesterday's failure, and runs on from there with the code as it is edited meanwhile", async () => {
    const before = fs.readFileSync(file("threads.db"));
    const client = await open("fail");
    expect(await client.step("continue")).toMatch(/exception.*flaky/s);
    expect(ran()).toEqual([]);
    fs.writeFileSync(app(), fs.readFileSync(app(), "utf8").replace('"fixed"', '"edited"'));
    expect((await client.frames())[0]).toMatchObject({ canRestart: true });
    expect(await client.restartFrame()).toMatch(/flaky/);
    await client.step("next");
    expect(await client.evaluate("log")).toMatch(/"a",\s*"edited"/);
    await client.request("continue", { threadId: client.threadId });
    expect(await client.ended()).toBe(0);
    expect(ran()).toEqual(["a", "finish"]);
    expect(fs.readFileSync(file("threads.db")).equals(before)).toBe(true);
    expect(fs.readdirSync(project.cwd).filter((name) => name.startsWith("threads.db"))).toEqual(["threads.db"]);
  });

  it("runs on from the middle, with the delta channel and the Sends that were stored", async () => {
    const client = await open("fan");
    await client.walk("next", "next", "next");
    expect(await client.restartFrame()).toMatch(/work ×12/);
    await client.step("next");
    expect(await client.evaluate("delta.length")).toBe("16");
    expect(ran()).toEqual([]);
  });

  it("runs on from inside a subgraph, without its earlier steps", async () => {
    const client = await open("subfail");
    expect(await client.step("continue")).toMatch(/exception.*review/s);
    await client.restartFrame();
    await client.request("continue", { threadId: client.threadId });
    expect(await client.ended()).toBe(0);
    expect(ran()).toEqual(["review", "finish"]);
  });
});
