import path from "node:path";
import { describe, expect, test } from "vitest";
import { root, superstep } from "./support/project";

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

describe.each(EXAMPLES)("$name", ({ name, rules, faulty, mended }) => {
  test("the faulty form is reported, and goes wrong", async () => {
    expect(await rulesOf(`${name}/faulty.ts`)).toEqual(rules);
    const { stdout, stderr } = await superstep(["trace", `${name}/faulty.ts`], { cwd });
    expect(stdout + stderr).toMatch(faulty);
  });

  test("the mended form is clean, and works", async () => {
    expect(await rulesOf(`${name}/mended.ts`)).toEqual([]);
    expect(await superstep(["trace", `${name}/mended.ts`], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(mended),
    });
  });
});
