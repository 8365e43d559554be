import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runsOwnCode } from "../../src/launch/recorded/allowed";
import { readRecording } from "../../src/recording/file/reader";
import { saveRecording } from "../../src/recording/file/writer";
import type { Json } from "../../src/runtime/protocol";
import { sample } from "../recording/support/tour";
import { makeProject, superstep } from "../support/project";
import { builderSource, IMPORT, INVOKE } from "../support/tracing";

const PROGRAM = [IMPORT, builderSource(), INVOKE].join("\n");
let cwd: string;
let outside: string;

beforeAll(async () => {
  cwd = makeProject({ "main.mjs": PROGRAM, "package.json": "{}", "app/main.py": "", "tests/test_app.py": "" });
  outside = makeProject({
    "main.mjs": `import fs from "node:fs"; fs.writeFileSync(new URL("ran", import.meta.url), "");`,
  });
  fs.symlinkSync(outside, path.join(cwd, "link"), "junction");
  await superstep(["trace", "--out", "run.superstep", "main.mjs"], { cwd });
});

async function withLaunch(launch: Json): Promise<string> {
  const recording = await readRecording(path.join(cwd, "run.superstep"));
  recording.connect().recordLaunch(launch);
  saveRecording(recording, path.join(cwd, "edited"));
  return "edited";
}

test("nothing outside the project is started", async () => {
  const program = path.join(outside, "main.mjs");
  const launches: Json[] = [
    { program },
    { program: path.relative(cwd, program) },
    { program: "link/main.mjs" },
    { program: "main.mjs", cwd: outside },
    { program: "main.mjs", runtimeArgs: ["--import", program] },
    { runtimeExecutable: "node", runtimeArgs: [program] },
  ];
  for (const launch of launches) {
    const { status, stdout } = await superstep(["test", await withLaunch(launch)], { cwd });
    expect([status, stdout]).toEqual([2, expect.stringMatching(/outside the project|the project's own code/)]);
  }
  const env = { NODE_OPTIONS: `--import ${program}` };
  expect(await superstep(["test", await withLaunch({ program: "main.mjs", env })], { cwd })).toMatchObject({
    status: 0,
  });
  expect(fs.existsSync(path.join(outside, "ran"))).toBe(false);
});

test.each([
  ["npm test", true],
  ["pnpm run agent:once", true],
  ["npx tsx main.mjs --any thing", true],
  ["node --import tsx main.mjs", true],
  ["uv run app/main.py", true],
  ["uv run python -m app.main", true],
  ["python3 -m pytest -q tests/test_app.py::test_one", true],
  ["sh -c ls", false],
  ["node -e 1 main.mjs", false],
  ["npx cowsay", false],
  ["npm test -- --config x", false],
  ["python -m timeit", false],
  ["pytest --basetemp tests", false],
])("%s runs only the project's code: %s", (command, expected) => {
  expect(runsOwnCode(command.split(" "), cwd, [cwd])).toBe(expected);
});

test("a program that fails after the same runs fails its test, and one that cannot start is never accepted", async () => {
  const before = fs.readFileSync(path.join(cwd, "run.superstep"), "utf8");
  const copy = (program: string) => makeProject({ "main.mjs": program, "run.superstep": before });
  expect(await superstep(["test"], { cwd: copy(`${PROGRAM}\nprocess.exitCode = 3;`) })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("ended with status 3"),
  });
  const broken = copy(`${PROGRAM} )`);
  const { status, stdout } = await superstep(["test", "--update"], { cwd: broken });
  expect([status, stdout]).toEqual([2, expect.stringContaining("SyntaxError")]);
  expect(fs.readFileSync(path.join(broken, "run.superstep"), "utf8")).toBe(before);
});

test("what is no test gives status 2, and says why", async () => {
  expect(await superstep(["test", sample], { cwd })).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("does not say how its program was started"),
  });
  expect(await superstep(["test", "app"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("There is no .superstep file in app"),
  });
});

test("a recording made from above its project, or from a folder within it, works after a move", async () => {
  const files = {
    "shop/package.json": "{}",
    "shop/lib/graph.mjs": [IMPORT, builderSource(), "export { builder };"].join("\n"),
    "shop/app/main.mjs": `import { builder } from "../lib/graph.mjs";\n${INVOKE}`,
  };
  const parent = makeProject(files);
  await superstep(["trace", "--out", "shop/above.superstep", "shop/app/main.mjs"], { cwd: parent });
  await superstep(["trace", "--out", "../within.superstep", "main.mjs"], { cwd: path.join(parent, "shop/app") });
  const moved = path.join(makeProject({}), "moved");
  fs.renameSync(path.join(parent, "shop"), moved);
  for (const name of ["above.superstep", "within.superstep"]) {
    const { runs } = await readRecording(path.join(moved, name));
    expect(runs[0]!.graph.nodes.find(({ name }) => name === "first")!.source!.file).toBe(
      path.join(moved, "lib/graph.mjs"),
    );
  }
  expect(await superstep(["test"], { cwd: moved })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("2 passed"),
  });
});
