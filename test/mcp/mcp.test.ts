import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pageOf } from "../../src/mcp/pages";
import { CLASH, GRAPH, inFolder, MENDED_STATE, STATE } from "../support/programs";
import { cli, makeProject, run, superstep } from "../support/project";
import { REQUIRE } from "../support/tracing";
import { connect } from "./support";

const KEY = `sk-proj-${"A1b2C3d4".repeat(6)}`;
const PROGRAM = `${REQUIRE}
new StateGraph({ channels: { apiKey: null, topic: null, text: null } })
  .addNode("plan", () => ({ topic: process.argv[2] }))
  .addNode("write", () => ({ text: "状态 and more. ".repeat(2000) + "The end." }))
  .addEdge(START, "plan").addEdge("plan", "write").compile().invoke({ apiKey: "FAKE-channel" });`;

let cwd: string;
let outside: string;
let server: Awaited<ReturnType<typeof connect>>;

beforeAll(async () => {
  outside = makeProject({ ...CLASH, "state.ts": STATE.replace("topic", "private_name") }, null);
  cwd = makeProject({
    ...inFolder("app", CLASH),
    "imports/graph.ts": GRAPH,
    "keyed/state.ts": STATE.replace("<string[]>()", `<string[]>({ reducer: () => f("${KEY}") })`),
    "keyed/graph.ts": GRAPH.replace('["right"]', `["right"], "${KEY}": 1`),
    "program/main.cjs": PROGRAM,
  });
  const record = (name: string) =>
    superstep(["trace", "--keep-secrets", "--out", `${name}.superstep`, "program/main.cjs", name], { cwd });
  await Promise.all(["tea", "coffee"].map(record));
  fs.copyFileSync(path.join(cwd, "tea.superstep"), path.join(outside, "run.superstep"));
  fs.symlinkSync(outside, path.join(cwd, "link"), "junction");
  fs.symlinkSync(path.join(outside, "state.ts"), path.join(cwd, "imports/state.ts"));
  fs.symlinkSync(path.join(outside, "graph.ts"), path.join(cwd, "linked.ts"));
  server = await connect({ command: process.execPath, args: [cli, "mcp"], cwd });
});

afterAll(() => server.client.close());

async function allPages(name: string, given: object): Promise<string[]> {
  const pages: string[] = [];
  for (let page = 1; ; page++) {
    const { text, more } = await server.call(name, { ...given, page });
    pages.push(text);
    if (!more) return pages;
    expect(more).toContain(`page: ${page + 1}`);
  }
}

test("the five tools only read, and refuse an option that would write", async () => {
  const { tools } = await server.client.listTools();
  expect(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema.required ?? []]))).toEqual({
    check: [],
    explain: ["rule"],
    graph: [],
    show: ["file"],
    diff: ["a", "b"],
  });
  expect(tools.every(({ annotations }) => annotations?.readOnlyHint)).toBe(true);
  expect(await server.call("check", { fix: true })).toMatchObject({
    isError: true,
    text: expect.stringContaining("fix"),
  });
});

test("an agent checks, reads the rule and the graph, edits, and checks again", async () => {
  const paths = ["app/state.ts"];
  expect((await server.call("check", { paths })).text).toMatch(
    /^The check fails.*app\/graph.ts:\d+:\d+ error missing-r/s,
  );
  const { findings } = JSON.parse((await server.call("check", { paths, format: "json" })).text);
  expect(findings[0].fixes[0].edits[0].file).toBe("app/state.ts");
  expect((await server.call("explain", { rule: findings[0].rule })).text).toMatch(/^# missing-reducer/);
  expect((await server.call("graph", { paths })).text).toContain("notes: reducer none, written by left, right");
  expect((await server.call("graph", { paths, format: "mermaid" })).text).toMatch(/^flowchart TD/);
  fs.writeFileSync(path.join(cwd, "app/state.ts"), MENDED_STATE);
  expect((await server.call("check", { paths })).text).toMatch(/^The check passes/);
});

test("show and diff answer about a step, a channel and two runs", async () => {
  const file = "tea.superstep";
  expect((await server.call("show", { file })).text).toMatch(
    /^The recording has 1 run:\n {2}r1 .*: done, last superstep 2/,
  );
  const channel = (await server.call("show", { file, channel: "topic" })).text;
  expect(channel).toBe((await superstep(["show", file, "--channel", "topic"], { cwd })).stdout);
  expect(channel).toContain('"tea"');
  expect((await server.call("show", { file, step: 9 })).text).toContain("has no superstep 9");
  const sides = { a: file, b: "coffee.superstep" };
  expect((await server.call("diff", sides)).text).toContain("first differ in r1 superstep 1, plan");
  const { differences } = JSON.parse((await server.call("diff", { ...sides, format: "json" })).text);
  expect(differences[0]).toMatchObject({ channel: "topic", a: "tea", b: "coffee" });
});

test("a long answer comes in small pages that add up to the whole", async () => {
  const pages = await allPages("show", { file: "tea.superstep", step: 2, format: "json" });
  expect(pages.length).toBeGreaterThan(5);
  for (const page of pages) expect(Buffer.byteLength(page)).toBeLessThanOrEqual(4000);
  expect(JSON.parse(pages.join("")).runs[0].steps[0].channels[0].result).toMatch(/The end\.$/);
  expect((await server.call("explain", { rule: "unknown-key", page: 99 })).text).toContain("There is no page 99.");
});

test("no page loses or splits a character", () => {
  const piece = fc
    .tuple(fc.constantFrom("a", "🙂", "é\n", "\n", "状"), fc.nat(3000))
    .map(([text, n]) => text.repeat(n));
  const isWhole = (pieces: string[]) => {
    const pages = [pageOf(pieces, 1)];
    while (!pages.at(-1)!.isLast) pages.push(pageOf(pieces, pages.length + 1));
    return pages.map(({ text }) => Buffer.from(text).toString()).join("") === pieces.join("");
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 5 }), isWhole), { seed: 1, numRuns: 60 });
});

test("secrets in a recording and in source code are redacted", async () => {
  expect(fs.readFileSync(path.join(cwd, "tea.superstep"), "utf8")).toContain("FAKE-channel");
  const questions: [string, object][] = [
    ["graph", { paths: ["keyed"] }],
    ["check", { paths: ["keyed"], hints: true }],
    ["show", { file: "tea.superstep", step: 0 }],
  ];
  for (const [name, given] of questions) {
    for (const format of ["text", "json"]) {
      const answer = (await allPages(name, { ...given, format })).join("");
      expect(answer).toContain("[redacted]");
      expect(answer).not.toMatch(/FAKE|A1b2C3d4/);
    }
  }
});

test("nothing outside its folder is read, by a path, a link or an import", async () => {
  const questions: [string, Record<string, unknown>][] = [
    ["check", { paths: [outside] }],
    ["check", { paths: [".."] }],
    ["check", { paths: ["linked.ts"] }],
    ["graph", { paths: ["link"] }],
    ["show", { file: "link/run.superstep" }],
    ["show", { file: "link/missing.superstep" }],
    ["diff", { a: "tea.superstep", b: path.relative(cwd, path.join(outside, "run.superstep")) }],
  ];
  for (const [name, given] of questions) {
    expect(await server.call(name, given)).toMatchObject({
      isError: true,
      text: expect.stringContaining("is outside"),
    });
  }
  expect((await superstep(["graph", "imports", "--format", "json"], { cwd })).stdout).toContain("private_name");
  const whole = (await allPages("graph", { format: "json" })).join("");
  expect(whole).toContain("imports/graph.ts");
  expect(whole).not.toMatch(/private_name|linked\.ts/);
  expect((await server.call("check", { paths: [path.join(cwd, "app")] })).isError).toBe(false);
});

test("it ends with its input, and no other command holds the SDK", async () => {
  expect(await run(process.execPath, [cli, "mcp"], { cwd })).toEqual({ status: 0, stdout: "", stderr: "" });
  for (const name of ["cli.js", "commands.js"]) {
    expect(fs.readFileSync(path.join(cli, "..", name), "utf8")).not.toContain("node_modules/@modelcontextprotocol");
  }
});
