import path from "node:path";
import { describe, expect, test } from "vitest";
import { type Finished, makeProject, root, superstep } from "./support/project";
import { pythons } from "./support/python";
import { traced } from "./support/tracing";

const cwd = path.join(root, "examples");

const EXAMPLES = [
  {
    name: "lists",
    rules: ["overwritten-list"],
    faulty: /^Lisbon harbour$/m,
    mended: "Lisbon market, Lisbon museum, Lisbon harbour",
  },
  { name: "reducers", rules: ["missing-reducer"], faulty: /InvalidUpdateError/, mended: "35 is the best of 2 quotes" },
  { name: "chat", rules: ["message-reducer"], faulty: /Turn 3: 18 messages/, mended: "Turn 3: 4 messages" },
  {
    name: "private-state",
    rules: ["unknown-key"],
    faulty: /Articles on: nothing/,
    mended: "Articles on: reducers, updates",
  },
  {
    name: "customer-service",
    rules: ["goto-with-static-edge", "missing-reducer"],
    faulty: /InvalidUpdateError/,
    mended: "Your refund is on its way.",
  },
];

let checked: Promise<{ findings: { file: string; rule: string }[] }> | undefined;

async function rulesOf(file: string): Promise<string[]> {
  checked ??= superstep(["check", "--format", "json"], { cwd }).then(({ stdout }) => JSON.parse(stdout));
  const { findings } = await checked;
  return [...new Set(findings.filter((finding) => finding.file === file).map(({ rule }) => rule))].sort();
}

const FORMS = EXAMPLES.flatMap((example) => ["ts", "py"].map((extension) => ({ ...example, extension })));

/** Into a file, since a printed trace can land in the middle of a line that the program is printing. */
async function trace(file: string): Promise<Finished> {
  const python = file.endsWith(".py") ? ["--python", await pythons.newest()] : [];
  return traced(cwd, [...python, file]);
}

describe.each(FORMS)("$name, $extension", { timeout: 400_000 }, ({ name, extension, rules, faulty, mended }) => {
  test("the faulty form is reported, and goes wrong", async () => {
    expect(await rulesOf(`${name}/faulty.${extension}`)).toEqual(rules);
    const { stdout, stderr } = await trace(`${name}/faulty.${extension}`);
    expect(stdout + stderr).toMatch(faulty);
  });

  test("the mended form is clean, and works", async () => {
    expect(await rulesOf(`${name}/mended.${extension}`)).toEqual([]);
    expect(await trace(`${name}/mended.${extension}`)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(mended),
    });
  });
});

test.each(["ts", "py"])("the tool agent in .%s is clean, and its replay pays nothing twice", async (extension) => {
  const file = `tool-agent/agent.${extension}`;
  expect(await rulesOf(file)).toEqual([]);
  const program = extension === "py" ? ["--python", await pythons.newest(), file] : [file];
  const out = path.join(makeProject({}, null), "run.superstep");
  const letter = "Dear customer, Sorry about the teapot. Your 24 euros are on their way back.\n";
  const recorded = await superstep(["trace", "--out", out, ...program], { cwd });
  expect(recorded).toMatchObject({ status: 0, stdout: `Paying 24 euros back.\n${letter}` });
  const replayed = await traced(cwd, ["--replay", out, "--offline", ...program]);
  expect(replayed).toMatchObject({ status: 0, stdout: letter, stderr: expect.stringContaining("Replayed 5 calls") });
});

test("the walkthrough's recordings are those of today's examples", async () => {
  const finished = await superstep(["test", "--python", await pythons.newest(), "lists"], { cwd });
  expect(finished).toMatchObject({ status: 0, stdout: expect.stringMatching(/faulty\.py[^]*faulty\.ts/) });
});
