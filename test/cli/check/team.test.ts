// What a team needs of `check`: fingerprints, fixes as data, a baseline, and checks of the changed files.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { CLASH, inFolder, PYTHON } from "../../support/programs";
import { makeProject, root, superstep } from "../../support/project";

const BASELINE = "superstep-baseline.json";
const REPOSITORY = { ".git/HEAD": "" };

const NODES = `def plan(state):
    return {"plna": "x"}


def write(state):
    return {"text": "y"}
`;
const graphWith = (...keys: string[]) => `from typing import TypedDict
from langgraph.graph import START, StateGraph
from nodes import plan, write

class State(TypedDict):
${keys.map((key) => `    ${key}: str`).join("\n")}

graph = StateGraph(State).add_node(plan).add_node(write).add_edge(START, "plan").add_edge("plan", "write").compile()
`;
const SPLIT = { "nodes.py": NODES, "graph.py": graphWith("plan", "text") };

function project(files: Record<string, string>) {
  const cwd = makeProject(files, null);
  const at = (name: string) => path.join(cwd, name);
  const read = (name: string) => fs.readFileSync(at(name), "utf8");
  const checkIn = (folder: string, ...args: string[]) => superstep(["check", ...args], { cwd: at(folder) });
  return {
    at,
    read,
    checkIn,
    check: (...args: string[]) => checkIn(".", ...args),
    json: async (...args: string[]) => JSON.parse((await checkIn(".", "--format", "json", ...args)).stdout),
    edit: (name: string, change: (text: string) => string) => fs.writeFileSync(at(name), change(read(name))),
  };
}

test("the edits of a fix in JSON give what --fix writes", async () => {
  const { json, check, read } = project({ "graph.py": PYTHON.replaceAll("\n", "\r\n") });
  const [fix] = (await json()).findings[0].fixes;
  expect(fix).toMatchObject({ title: expect.stringContaining("reducer"), safe: expect.any(Boolean) });
  let text = read("graph.py");
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  for (const { line, column, endLine, endColumn, text: inserted } of fix.edits.toReversed()) {
    text = text.slice(0, starts[line - 1]! + column - 1) + inserted + text.slice(starts[endLine - 1]! + endColumn - 1);
  }
  await check("--fix", ...(fix.safe ? [] : ["--unsafe-fixes"]));
  expect(read("graph.py")).toBe(text);
});

test("in a subfolder, SARIF and GitHub name files from the repository's root, and fingerprints stay", async () => {
  const { checkIn, json } = project({ ...REPOSITORY, ...inFolder("apps/a", CLASH) });
  const github = (await checkIn("apps/a", "--format", "github")).stdout;
  expect(github).toMatch(/^::error file=apps\/a\/graph\.ts,.*%0Aapps\/a\/state\.ts:5:/);
  const [result] = JSON.parse((await checkIn("apps/a", "--format", "sarif")).stdout).runs[0].results;
  expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe("apps/a/graph.ts");
  expect(result.fixes[0].artifactChanges[0].artifactLocation.uri).toBe("apps/a/state.ts");
  expect(result.partialFingerprints).toEqual({ "superstep/v1": (await json()).findings[0].fingerprint });
});

test("explain prints a rule's page, and lists the rules for any other word", async () => {
  const page = fs.readFileSync(path.join(root, "docs/rules/missing-reducer.md"), "utf8");
  expect(await superstep(["explain", "missing-reducer"])).toEqual({ status: 0, stdout: page, stderr: "" });
  expect(await superstep(["explain", "../editor"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/The rules are .*unknown-key/),
  });
});

describe("a baseline", () => {
  test("accepts today's findings through moves and rewording, fails a new one, and drops a fixed one", async () => {
    const { check, json, read, edit } = project({ ...SPLIT, "clash.py": PYTHON });
    const fingerprints = async () => (await json()).findings.map((each: { fingerprint: string }) => each.fingerprint);
    const before = await fingerprints();
    expect(new Set(before).size).toBe(2);
    const move = () => {
      edit("nodes.py", (text) => `# moved\r\n\r\n${text.replaceAll('"', "'")}`);
      // The message names the writers, and the finding sits at one of them.
      edit("clash.py", (text) => `\n${text.replaceAll("right", "a_right")}`);
    };
    move();
    expect(await fingerprints()).toEqual(before);

    expect(await check("--update-baseline")).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/2 added, 0 removed/),
    });
    const written = read(BASELINE);
    expect(written).toBe(`{
  "version": 1,
  "findings": {
    "clash.py": [
      { "rule": "missing-reducer", "in": "graph", "about": "notes" }
    ],
    "nodes.py": [
      { "rule": "unknown-key", "in": "plan", "about": "plna" }
    ]
  }
}
`);
    move();
    expect(await check("--strict")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/2 findings are accepted in superstep-base/),
    });
    await check("--update-baseline");
    expect(read(BASELINE)).toBe(written);

    // The same fault in another node is new, even though the old one is gone.
    edit("nodes.py", (text) => text.replace("plna", "plan").replace("text", "plna"));
    expect(await check("--strict")).toMatchObject({ status: 1, stdout: expect.stringMatching(/unknown-key/) });
    edit("nodes.py", (text) => text.replace("plna", "text"));
    expect((await check("--update-baseline")).stderr).toContain("0 added, 1 removed");
    expect(read(BASELINE)).not.toContain("nodes.py");
  });

  test("counts findings that are alike", async () => {
    const { check, json, edit } = project(SPLIT);
    await check("--update-baseline");
    edit("nodes.py", (text) =>
      text.replace("    return", '    if state["text"]:\n        return {"plna": "z"}\n    return'),
    );
    expect(await json()).toMatchObject({ findings: [{ rule: "unknown-key" }], accepted: 1 });
  });

  test("is found from a subfolder, and an update of some paths leaves the others alone", async () => {
    const { check, checkIn, read, edit, at } = project({ ...inFolder("a", SPLIT), ...inFolder("b", SPLIT) });
    await check("--update-baseline", "a");
    expect(read(BASELINE)).not.toContain("b/nodes.py");
    await check("--update-baseline", "b/graph.py");
    expect((await checkIn("a", "--strict", "nodes.py")).status).toBe(0);
    for (const name of ["a/nodes.py", "b/nodes.py"]) edit(name, (text) => text.replace("plna", "plan"));
    await checkIn("a", "--update-baseline");
    expect(Object.keys(JSON.parse(read(BASELINE)).findings)).toEqual(["b/nodes.py"]);
    expect(fs.existsSync(at(`a/${BASELINE}`))).toBe(false);
  });

  test("keeps an entry in a shared file while another graph has the finding", async () => {
    const { check, read, edit } = project({ ...SPLIT, "other.py": SPLIT["graph.py"] });
    await check("--update-baseline");
    edit("graph.py", (text) => text.replace(".add_node(plan)", '.add_node("plan", write)'));
    await check("--update-baseline", "graph.py");
    expect(read(BASELINE)).toContain("plna");
  });

  test("that is damaged is named, and is not overwritten", async () => {
    const damaged = '{\n<<<<<<< HEAD\n  "version": 1';
    const { check, read } = project({ ...SPLIT, [BASELINE]: damaged });
    for (const args of [[], ["--update-baseline"]]) {
      expect(await check(...args)).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/superstep-baseline.json:2:1: This is not valid/),
      });
    }
    expect(read(BASELINE)).toBe(damaged);
  });
});

describe("a changed file", () => {
  const files = { ...REPOSITORY, ...inFolder("py", SPLIT), ...inFolder("ts", CLASH), "lone.py": "x = 1\n" };
  const rulesOf = ({ findings }: { findings: { rule: string }[] }) => findings.map(({ rule }) => rule);

  test("with only nodes or a schema is checked through the graphs that use it, and no others", async () => {
    const { json } = project({ ...files, "other/superstep.json": "{", "other/a.py": "" });
    expect(rulesOf(await json("py/nodes.py"))).toEqual(["unknown-key"]);
    expect(rulesOf(await json("ts/state.ts"))).toEqual(["missing-reducer"]);
    expect(await json("lone.py")).toEqual({ findings: [], graphs: [] });
  });

  test("with a graph of its own brings in its users under --dependents", async () => {
    const own = `${NODES}\nfrom langgraph.graph import MessagesState, StateGraph\nown = StateGraph(MessagesState)\n`;
    const { json } = project({ ...files, "py/nodes.py": own });
    expect(rulesOf(await json("py/nodes.py"))).toEqual([]);
    expect(rulesOf(await json("--dependents", "py/nodes.py"))).toEqual(["unknown-key"]);
  });
});
