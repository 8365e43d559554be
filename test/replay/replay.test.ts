import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type ModelServer, startModelServer } from "../support/model-server";
import { makeProject, superstep } from "../support/project";
import { type Fixture, LANGUAGES, recordFixture } from "./support";

let server: ModelServer;
beforeAll(async () => void (server = await startModelServer()));
afterAll(() => server.close());

describe.each(LANGUAGES)("an agent in a .%s file", (extension) => {
  let agent: Fixture;
  beforeAll(async () => void (agent = await recordFixture(`agent.${extension}`, server)));
  const read = (file: string) => fs.readFileSync(path.join(agent.cwd, file), "utf8");

  test("after a code edit and a rename, nothing is sent and no tool runs", async () => {
    expect(agent.recorded.requests).toHaveLength(8);
    const replayed = await agent.replay([], { "Report: ": "Fixed: ", '"research"': '"study"' });
    expect(replayed, replayed.stderr).toMatchObject({ status: 0, requests: [], effects: [] });
    expect(replayed.stdout).toBe(agent.recorded.stdout.replace("Report: ", "Fixed: "));
    expect(replayed.stderr).toMatch(/Replayed 10 calls, which saved \d+ tokens .* None ran for real\.\n/);
    expect(replayed.stderr).toContain("database write");
    expect((await agent.calls()).map(({ replayed }) => replayed)).toEqual(Array(10).fill(true));
  });

  test("an edit of the last prompt costs one request, and the file can be renewed in place", async () => {
    fs.writeFileSync(path.join(agent.cwd, "next.superstep"), read("run.superstep"));
    const edit = { "Summarise:": "Shorten:" };
    const { stderr, requests, effects } = await agent.replay([], edit, "next.superstep");
    expect([requests.length, effects]).toEqual([1, []]);
    expect(stderr).toMatch(
      /scripted in write \(r1 superstep 6\) runs for real: its prompt changed, at \[0]\.content\.\n {2}recorded {2}"Summarise: .*\n {2}now {7}"Shorten: /,
    );
    expect(await agent.replay(["--offline"], edit, "next.superstep")).toMatchObject({ status: 0, requests: [] });
  });

  test("offline, a changed call stops the program, and the recording is kept", async () => {
    fs.writeFileSync(path.join(agent.cwd, "next.superstep"), read("run.superstep"));
    const stopped = await agent.replay(["--offline"], { "Summarise:": "Shorten:" }, "next.superstep");
    expect(stopped).toMatchObject({ status: 1, requests: [], stdout: "" });
    expect(stopped.stderr).toContain("stopped at the call of the model scripted in write");
    expect(read("next.superstep")).toBe(read("run.superstep"));
  });

  test("a tool runs for real when asked or edited, but not offline", async () => {
    const asked = await agent.replay(["--live", "lookup", "--live", "lokup"]);
    expect(asked.effects).toHaveLength(2);
    expect(asked.requests.map(({ path }) => path)).toEqual(["/orders/1", "/orders/1", "/v1/chat/completions"]);
    expect(asked.stderr).toContain("No call was made by a tool or node named lokup");
    const edit = { "effects.txt": "./effects.txt" };
    const offline = await agent.replay(["--offline"], edit);
    expect(offline).toMatchObject({ status: 0, effects: [], stderr: expect.stringContaining("lookup was edited") });
    // The recording of that replay still knows which code gave its answers.
    const edited = await agent.replay([], edit, "next.superstep");
    expect(edited).toMatchObject({ requests: [], stderr: expect.stringContaining("the tool's code was edited") });
    expect(edited.effects).toHaveLength(2);
  });

  test("another answer takes the run along another route", async () => {
    const { id } = (await agent.calls("run.superstep")).find(({ node }) => node === "agent");
    const { stdout, requests } = await agent.replay(["--offline", "--override", `${id}=No need to look.`]);
    expect([JSON.parse(stdout).messages.slice(1), requests]).toEqual([["No need to look."], []]);
    expect((await agent.calls()).filter(({ overridden }) => overridden)).toMatchObject([{ node: "agent" }]);
  });

  test("the recording is a test that needs no key, also after the project has moved", async () => {
    const cwd = makeProject({ "tests/a & b.superstep": read("run.superstep") }, extension === "py" ? null : agent.cwd);
    expect(read("run.superstep")).not.toContain(agent.cwd);
    const check = (flags: string[], edits?: Record<string, string>) =>
      agent.run(["test", ...flags], edits, { cwd, env: {} });
    expect(await check([])).toMatchObject({ status: 0, stdout: "tests/a & b.superstep: passed\n\n1 passed.\n" });

    const edit = { "Report: ": "<Fixed> " };
    const { status, stdout } = await check(["--format", "junit"], edit);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /<testcase classname="superstep" name="tests\/a &amp; b.superstep".*\n *<failure message="The runs first differ in r1 superstep 6, write: the update of report">[^<]*&lt;Fixed&gt;/,
    );
    expect(await check(["--update"], edit)).toMatchObject({ status: 0, stdout: expect.stringContaining("updated") });
    expect(await check([], edit)).toMatchObject({ status: 0 });

    const prompt = { ...edit, "Summarise:": "Shorten:" };
    const outcome = async (flags: string[]) => {
      const finished = await check(flags, prompt);
      return `${finished.status} ${finished.stdout}`;
    };
    expect(await outcome([])).toMatch(/^1 [^]*its prompt changed[^]*keep the recorded answer, use --update/);
    expect(await outcome(["--update"])).toMatch(
      /^0 .*updated[^]*in write .* keeps its recorded answer, though its prompt/,
    );
    expect(await outcome([])).toMatch(/^0 .*passed/);
    // Only an offline replay gives an answer that the model never gave to this prompt.
    const fresh = await agent.run(["trace", "--replay", "tests/a & b.superstep", agent.name], prompt, { cwd });
    expect(fresh.requests).toHaveLength(1);
    expect(fresh.stderr).toContain("its recorded answer was given to an earlier request");
  });

  test("show prints a line for each call, and one step whole", async () => {
    const show = async (...flags: string[]) =>
      (await superstep(["show", "run.superstep", ...flags], { cwd: agent.cwd })).stdout;
    const all = await show();
    expect(all.match(/^ +\w+: (model|tool|http) /gm)).toHaveLength(10);
    expect(all.match(/(?<=tools: )(tool|http)/g)).toEqual(["tool", "http", "tool", "http"]);
    expect(all).toMatch(/r1 finished \(\d+ tokens in, \d+ out\)/);
    expect((await show("--node", "write")).match(/superstep \d+: .*/g)).toEqual(["superstep 6: write"]);
    expect((await show("--channel", "notes")).match(/superstep \d+: .*/g)).toEqual(["superstep 2: research ×2"]);
    expect(await show("--step", "5")).toMatch(/input \[\n +human: "call lookup.*\n +ai: .*\n +calls lookup/);
  });
});
