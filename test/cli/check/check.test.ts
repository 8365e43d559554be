import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { nodeEnvironment } from "../../../scripts/environments";
import { CLASH, GRAPH, inFolder, LEFTOVER_EDGE, PARTLY_KNOWN, PYTHON, SINGLE, STATE } from "../../support/programs";
import { cli, makeProject, run, superstep } from "../../support/project";

const check = (files: Record<string, string | Uint8Array>, ...args: string[]) =>
  superstep(["check", ...args], { cwd: makeProject(files, null), env: { FORCE_COLOR: undefined, CI: "true" } });

const HOSTILE = SINGLE.replaceAll('"right"', '"r\\u001b[2J\\u009b\\n%{0}"').replace("}))", "})) // \u001b]0;x\u0007");

describe("formats", () => {
  test("text has a code frame, the related places, and what was not understood", async () => {
    const { status, stdout } = await check({ ...CLASH, "chat.ts": PARTLY_KNOWN });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^graph\.ts:\d+:\d+ error missing-reducer\n.*`notes`/);
    expect(stdout).toMatch(/> +\d+ \|.*notes.*\n +\| +\^{5}/);
    expect(stdout).toMatch(/\n {2}state\.ts:5:3 /);
    expect(stdout).toContain("`chat` is only partly understood\n  chat.ts:4:");
    expect(stdout).toContain("Checked 2 graphs in 3 files: 1 error.\n1 graph is only partly understood");
  });

  test("hints are printed and fixed only on request, and json always has them", async () => {
    const files = {
      "graph.py": `from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
StateGraph(MessagesState).add_node("a", lambda s: Command(update={"messages": []})).add_edge(START, "a").compile()
`,
    };
    expect((await check(files, "--fix", "--unsafe-fixes")).stdout).toBe(
      "Fixed 0 findings.\nChecked 1 graph in 1 file: no findings.\n1 hint is left out, which --hints prints.\n",
    );
    expect((await check(files, "--hints")).stdout).toMatch(/hint needless-command.*: 1 hint\.\n/s);
    expect(JSON.parse((await check(files, "--format", "json")).stdout).findings).toMatchObject([{ severity: "hint" }]);
  });

  test("json has the promised shape, with paths from the working directory", async () => {
    const { findings, graphs } = JSON.parse(
      (await check(inFolder("src", CLASH), "src/graph.ts", "--format", "json")).stdout,
    );
    expect(graphs).toEqual([{ name: "graph", file: "src/graph.ts", line: 8, nodes: ["left", "right"], unknown: [] }]);
    expect(findings).toMatchObject([{ rule: "missing-reducer", severity: "error", file: "src/graph.ts" }]);
    const [{ line, column, endLine, endColumn, related }] = findings;
    expect([endLine, GRAPH.split("\n")[line - 1]!.slice(column - 1, endColumn - 1)]).toEqual([line, "notes"]);
    expect(related).toContainEqual({ file: "src/state.ts", line: 5, column: 3, message: expect.any(String) });
  });

  test("sarif is valid by the 2.1.0 schema", async () => {
    const folder = await nodeEnvironment("sarif", { "@microsoft/jest-sarif": "1.0.0-beta.0", ajv: "^6.12.6" });
    const load = createRequire(path.join(folder, "index.js"));
    const ajv = new (load("ajv"))({ schemaId: "auto" }).addMetaSchema(load("ajv/lib/refs/json-schema-draft-04.json"));
    const files = { ...inFolder("my ü#", CLASH), "chat.ts": PARTLY_KNOWN, "z.ts": HOSTILE };
    const log = JSON.parse((await check(files, "--format", "sarif")).stdout);
    ajv.validate(load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), log);
    expect(ajv.errors).toBeNull();
    const [{ results, tool, invocations }] = log.runs;
    expect(tool.driver.rules[results[0].ruleIndex].id).toBe("missing-reducer");
    expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("my%20%C3%BC%23/graph.ts");
    expect(results[1].message.text).toContain("{{0}}");
    expect(invocations[0].toolExecutionNotifications[0].message.text).toContain("only partly understood");
  });

  test("github has one workflow command for each finding, whatever the names hold", async () => {
    const lines = (await check({ "a,b.ts": HOSTILE }, "--format", "github")).stdout.trimEnd().split("\n");
    expect(lines).toHaveLength(2);
    expect(lines[0]).toMatch(
      /^::error file=a%2Cb\.ts,line=\d+,endLine=\d+,col=\d+,endColumn=\d+,title=missing-reducer::/,
    );
    expect(lines[0]).toContain("r\\u001b[2J\\u009b\\n%25{0}");
  });

  test.each(["text", "json"])("%s prints no control character from names, source or paths", async (format) => {
    const { stdout } = await check({ "a\u001b[1m.ts": HOSTILE }, "--format", format);
    expect(stdout).toContain("r\\u001b[2J\\u009b");
    expect(stdout).not.toMatch(/[^\n\P{Cc}]/u);
  });
});

test("a Python workspace is checked and fixed without loading ts-morph", async () => {
  const spy = `process.on("exit", () => console.error(Object.keys(require.cache).join()));`;
  const cwd = makeProject({ "spy.cjs": spy, "graph.py": PYTHON }, null);
  const { stdout, stderr } = await run(process.execPath, ["-r", "./spy.cjs", cli, "check", "--fix", "--unsafe-fixes"], {
    cwd,
  });
  expect(stdout).toContain("Fixed 1 finding.");
  expect(stderr).toContain("commands.js");
  expect(stderr).not.toContain("ts-morph");
});

describe("exit status", () => {
  test("a warning fails only with --strict", async () => {
    expect((await check({ "desk.ts": LEFTOVER_EDGE })).status).toBe(0);
    expect((await check({ "desk.ts": LEFTOVER_EDGE }, "--strict")).status).toBe(1);
  });

  test.each([
    [["missing"], {}, "There is no file or folder missing."],
    [["src/**/*.ts"], {}, "Patterns are left to the shell"],
    [["notes.md"], { "notes.md": "" }, "notes.md is no source file."],
    [["--unsafe-fixes"], {}, "--unsafe-fixes works only together with --fix."],
    [["--format", "xml"], {}, "Allowed choices are text, json, sarif, github"],
    [[], { "a.ts": "", "superstep.json": '{\n  "rules": 1 }' }, 'superstep.json:2:12: "rules" must be an object.'],
    [["big.ts"], { "big.ts": " ".repeat(5_000_001) }, "big.ts cannot be checked. It is larger than 5 MB."],
  ])("is 2 where it cannot run, case %#", async (args, files, message) => {
    expect(await check(files, ...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("a file that cannot be checked is reported, and does not silence the others", async () => {
    const { status, stdout, stderr } = await check({ "big.ts": " ".repeat(5_000_001), ...CLASH });
    expect(status).toBe(1);
    expect(stderr).toContain("big.ts was not fully checked. It is larger than 5 MB.");
    expect(stdout).toContain("1 error.\n1 file could not be fully checked.");
  });
});

describe("files as people save them", () => {
  const FORMS: Record<string, (text: string) => string> = {
    plain: (text) => text,
    crlf: (text) => text.replaceAll("\n", "\r\n"),
    mark: (text) => `\ufeff${text}`,
    "图 with spaces": (text) => `\ufeff${text.replace(";\n", "; // 状态 🙂\n").replaceAll("\n", "\r\n")}`,
  };
  const files = Object.fromEntries(Object.entries(FORMS).map(([name, form]) => [`${name}/graph.ts`, form(SINGLE)]));

  test("give the same findings", async () => {
    const { findings } = JSON.parse((await check(files, "--format", "json")).stdout);
    const anonymous = findings.map((finding: object) =>
      JSON.stringify({ ...finding, fingerprint: "", fixes: [] }).replace(/"file":"[^"]*"/g, ""),
    );
    expect(anonymous).toEqual(Object.keys(FORMS).map(() => anonymous[0]));
  });

  test("--fix fixes each in its own form, and leaves alone what it would damage", async () => {
    const untouchable = {
      "latin1.ts": Buffer.from(`// café\n${SINGLE}`, "latin1"),
      "half-typed.ts": Buffer.from(`${SINGLE}\nconst half = {`),
    };
    const cwd = makeProject({ ...files, ...untouchable, "split/state.ts": STATE, "split/graph.ts": GRAPH });
    fs.chmodSync(path.join(cwd, "plain/graph.ts"), 0o750);
    const { stdout, stderr } = await superstep(["check", "--fix", "--unsafe-fixes"], { cwd });
    expect(stdout).toContain("Fixed 5 findings.");
    expect(stderr).toContain("latin1.ts was not fully checked. It is not UTF-8 text.");

    const read = (name: string) => fs.readFileSync(path.join(cwd, name));
    const fixed = read("plain/graph.ts").toString();
    for (const [name, form] of Object.entries(FORMS)) expect(read(`${name}/graph.ts`).toString()).toBe(form(fixed));
    for (const [name, bytes] of Object.entries(untouchable)) expect(read(name)).toEqual(bytes);
    expect(fs.statSync(path.join(cwd, "plain/graph.ts")).mode & 0o777).toBe(0o750);
    expect(fs.readdirSync(path.join(cwd, "plain"))).toEqual(["graph.ts"]);

    const script = `require("./split/graph.ts").graph.invoke({ topic: "left" }).then((state) => console.log(state.notes.join()))`;
    expect((await run(process.execPath, ["--require", "tsx/cjs", "-e", script], { cwd })).stdout).toBe("left,right\n");
  });
});
