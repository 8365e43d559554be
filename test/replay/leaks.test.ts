import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type ModelServer, startModelServer } from "../support/model-server";
import { superstep } from "../support/project";
import { type Fixture, LANGUAGES, recordFixture } from "./support";

/** A part of each secret, also of one that is streamed in pieces of eight characters. */
const SECRET = /FAKE|hunter|Zq81|81xk|xkPw|04mm/;

let server: ModelServer;
beforeAll(async () => {
  server = await startModelServer();
  server.env.SHOP_TOKEN = "FAKEenvZq81xkPw04mmTy";
});
afterAll(() => server.close());

describe.each(LANGUAGES)("a .%s program with secrets, and with requests around its run", (extension) => {
  let program: Fixture;
  beforeAll(async () => void (program = await recordFixture(`leaks.${extension}`, server)));

  function expectNoSecret(file: string) {
    const text = fs.readFileSync(path.join(program.cwd, file), "utf8");
    const decoded = text.match(/[\w+/]{24,}/g)!.map((word) => Buffer.from(word, "base64").toString("latin1"));
    expect([text, ...decoded].join("\n").match(new RegExp(`.{0,40}(?:${SECRET.source})`))?.[0]).toBeUndefined();
  }

  test("no body, URL, argument or chunk puts a secret in the file", () => {
    expect(JSON.stringify(program.recorded.requests)).toContain("FAKEmulti1234");
    expectNoSecret("run.superstep");
  });

  test("a tool's hidden failure is explained, without its secret", async () => {
    const { stdout } = await superstep(["show", "run.superstep", "--format", "json"], { cwd: program.cwd });
    expect(stdout).toMatch(/"kind": ?"tool-error"/);
    expect(stdout).toMatch(/"kind": ?"invalid-tool-call"/);
    expect(stdout).toContain("No access with [redacted]");
  });

  test("with a node added, only that node's call is new", async () => {
    const edit = { "requests, chat": "requests, added, chat" };
    const { status, stderr, requests } = await program.replay([], edit);
    expect(status, stderr).toBe(0);
    expect(stderr).toMatch(/in added .* runs for real: it is not in the recording/);
    // An answer that held a secret is asked for again, and no other.
    const reasons = stderr.match(/(?<=runs for real: ).*/g)!.filter((reason) => !reason.includes("held a secret"));
    expect(reasons).toHaveLength(1);
    expect(requests.map(({ path }) => path).join()).not.toMatch(/before|after/);
    expect(stderr).not.toMatch(SECRET);
    expectNoSecret("next.superstep");
    fs.rmSync(path.join(program.cwd, "next.superstep"));
  });

  test("it passes as a test with no request, and neither its report nor its update holds a secret", async () => {
    const passed = await program.run(["test"]);
    expect(passed, passed.stdout).toMatchObject({ status: 0, requests: [] });
    const edit = { '"sent"': '"sent to postgres://ann:FAKEnew123@db/shop"', "/before": "/before?page=2" };
    const failed = await program.run(["test", "--format", "junit"], { '"sent"': edit['"sent"'] });
    expect(failed.stdout).toContain("ann:[redacted]@db");
    expect(failed.stdout).not.toMatch(SECRET);
    const updated = await program.run(["test", "--update"], edit);
    expect(updated, updated.stdout).toMatchObject({ status: 0, requests: [] });
    expect(updated.stdout).toMatch(/outside a graph keeps its recorded answer, though its URL changed/);
    expectNoSecret("run.superstep");
  });
});

test("a request to the program's own server is sent, and the calls of the run behind it are replayed", async () => {
  const program = await recordFixture("own-server.mjs", server);
  const replayed = await program.replay(["--offline"]);
  expect(replayed, replayed.stderr).toMatchObject({ status: 0, stdout: program.recorded.stdout, requests: [] });
  expect(await program.calls()).toMatchObject([{ node: "ask", replayed: true }]);
});
