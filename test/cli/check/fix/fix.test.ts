import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeProject, run, superstep } from "../../../support/project";
import { pythons } from "../../../support/python";

/** Each program is a folder `<set>/<language>/<name>` with a `main` file. Those in `traps` tempt a harmful fix. */
const SETS = { cases: path.join(__dirname, "../fixtures"), traps: path.join(__dirname, "fixtures") };

function copyOfPrograms(): string {
  const cwd = makeProject({});
  for (const [name, folder] of Object.entries(SETS)) fs.cpSync(folder, path.join(cwd, name), { recursive: true });
  return cwd;
}

async function runProgram(cwd: string) {
  const main = fs.readdirSync(cwd).find((name) => name.startsWith("main."))!;
  if (main.endsWith(".py")) return run(await pythons.newest(), [main], { cwd });
  return run(process.execPath, ["--import", "tsx", main], { cwd });
}

function changedPrograms(stdout: string): string[] {
  return [...new Set([...stdout.matchAll(/^Changed ((?:[^/]+\/){2}[^/]+)/gm)].map(([, program]) => program!))];
}

test("--fix changes no run that completes", { timeout: 400_000 }, async () => {
  const [before, after] = [copyOfPrograms(), copyOfPrograms()];
  const changed = changedPrograms((await superstep(["check", "--fix"], { cwd: after })).stdout);
  for (const program of changed) {
    const [old, fixed] = await Promise.all([before, after].map((root) => runProgram(path.join(root, program))));
    expect(fixed, program).toMatchObject({ status: 0, ...(old!.status === 0 && { stdout: old!.stdout }) });
  }
  expect(changed.filter((program) => program.startsWith("traps/"))).toEqual([
    "traps/javascript/shared-ends",
    "traps/python/commented-import",
    "traps/python/misspelt-edge",
  ]);
});

test("--unsafe-fixes leaves every trap running, with its comments", { timeout: 400_000 }, async () => {
  const [before, after] = [copyOfPrograms(), copyOfPrograms()];
  const changed = changedPrograms(
    (await superstep(["check", "--fix", "--unsafe-fixes", "traps"], { cwd: after })).stdout,
  );
  const comments = (root: string, program: string) =>
    fs
      .readdirSync(path.join(root, program))
      .flatMap((name) => fs.readFileSync(path.join(root, program, name), "utf8").match(/(#|\/\/) .*/g) ?? [])
      .sort();
  expect(changed).toContain("traps/python/later-node-shrinks");
  for (const program of changed) {
    expect(comments(after, program), program).toEqual(comments(before, program));
    expect.soft(await runProgram(path.join(after, program)), program).toMatchObject({ status: 0 });
  }
});

test("a graph that is not named on the command line keeps its schema", async () => {
  const files = ["traps/python/shared-schema/collect.py", "traps/javascript/shared-schema/collect.mjs"];
  const { status, stdout } = await superstep(["check", "--fix", ...files], { cwd: copyOfPrograms() });
  expect([status, changedPrograms(stdout)]).toEqual([1, []]);
});

test("the summary counts the unsafe fixes, and their findings stay until --unsafe-fixes", async () => {
  const cwd = path.join(copyOfPrograms(), "traps/python/misspelt-edge");
  const check = async (...args: string[]) => (await superstep(["check", ...args], { cwd })).stdout;
  const advice = "1 more finding can be fixed with --fix --unsafe-fixes";
  expect(await check()).toContain(`1 finding can be fixed with --fix.\n${advice}`);
  expect(await check("--fix")).toMatch(new RegExp(`unknown-key.*Fixed 1 finding.*: 1 warning.\n${advice}`, "s"));
  expect(await check("--fix", "--unsafe-fixes")).toMatch(/Fixed 1 finding.\n.*: no findings.\n$/);
});
