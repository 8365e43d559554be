import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readRecording } from "../../src/recording/file/reader";
import { saveRecording } from "../../src/recording/file/writer";
import { jsonView } from "../../src/recording/text/json-view";
import { nodeWithClients } from "../runtime/node/support/clients";
import { type ModelServer, startModelServer } from "../support/model-server";
import { makeProject, superstep } from "../support/project";

const SHOP_TOKEN = "Zq81hVb3Kd09xLmP72aW";
let server: ModelServer;
let cwd: string;

beforeAll(async () => {
  server = await startModelServer();
  cwd = makeProject(
    { "calls.mjs": fs.readFileSync(path.join(__dirname, "fixtures/calls.mjs")) },
    await nodeWithClients(),
  );
});
afterAll(() => server.close());

async function trace(out: string, args: string[], flags: string[] = []) {
  const env = { ...server.env, SHOP_TOKEN };
  const finished = await superstep(["trace", "--out", out, ...flags, "calls.mjs", ...args], { cwd, env });
  expect(finished.status, finished.stderr).toBe(0);
  return { ...finished, text: fs.readFileSync(path.join(cwd, out), "utf8") };
}

test("failed, unparsable and unanswered tool calls are explained, and quiet middleware is folded", async () => {
  await trace("faults", ["faults"]);
  const { runs } = JSON.parse((await superstep(["show", "faults", "--format", "json"], { cwd })).stdout);
  const kinds = runs.map(({ steps }: any) =>
    steps.flatMap(({ explanations = [] }: any) => explanations.map(({ kind }: any) => kind)),
  );
  expect(kinds).toEqual([["tool-error"], ["invalid-tool-call"], ["unanswered-tool-call"], ["unanswered-tool-call"]]);
  const { stdout } = await superstep(["show", "faults", "--run", "r1"], { cwd });
  expect(stdout.match(/Quiet\.before_model \(no change\)\n/g)).toHaveLength(2);
  expect(stdout).toContain("tools: tool refund({}) failed: RangeError: No such order");
  expect(stdout).not.toMatch(/jumpTo|r2/);
});

test("no call holds a secret or a request header, and an answer that held one is not replayed", async () => {
  const { text } = await trace("secrets", ["secrets"]);
  // The stream gives eight characters at a time.
  for (const part of [SHOP_TOKEN.slice(2, 10), server.env.OPENAI_API_KEY!, "a-header", "scripted-cookie"]) {
    expect(text).not.toContain(part);
  }
  server.take();
  const { stdout, stderr } = await trace("again", ["secrets"], ["--replay", "secrets"]);
  expect([stdout, server.take().map(({ path }) => path)]).toEqual([`It is ${SHOP_TOKEN}.\n`, ["/v1/chat/completions"]]);
  expect(stderr).toContain("runs for real: its recorded answer held a secret");
});

test("a chat's file grows with its turns, though each prompt repeats the history", async () => {
  // The server compares each request with all that it has kept.
  const forgetting = setInterval(() => server.take(), 50);
  onTestFinished(() => clearInterval(forgetting));
  const lines = (await trace("long", ["long", "200"])).text.split(/^(?=\{"type":"run")/m).slice(1);
  const size = (from: number) => lines.slice(from, from + 50).join("").length;
  expect(lines).toHaveLength(200);
  expect(size(150)).toBeLessThan(size(10) * 1.1);
});

test("a file of version 2 opens whole, and saving it changes nothing", async () => {
  const recording = await readRecording(path.join(__dirname, "fixtures/version-2.superstep"));
  const view = [...jsonView(recording)].join("");
  await expect(view).toMatchFileSnapshot("fixtures/version-2.txt");
  expect(recording.calls.map(({ kind, exchanges }) => `${kind} ${exchanges.length}`).sort()).toEqual([
    ...Array(2).fill("http 1"),
    ...Array(6).fill("model 1"),
    ...Array(2).fill("tool 0"),
  ]);
  const copy = path.join(makeProject({}, null), "copy.superstep");
  saveRecording(recording, copy);
  const saved = await readRecording(copy);
  expect([[...jsonView(saved)].join(""), saved.launch !== undefined]).toEqual([view, true]);
});
