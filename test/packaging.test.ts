// The command line as strangers get it: installed outside the checkout.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { exampleFiles } from "./support/examples";
import { makeProject, root, run } from "./support/project";

async function npm(cwd: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], {
    cwd,
  });
  expect(status, stderr).toBe(0);
  return stdout;
}

async function expectToWork(source: string, scope: "local" | "global"): Promise<void> {
  const prefix = path.join(makeProject({ "my tools/package.json": "{}" }, null), "my tools");
  await npm(prefix, "install", source, ...(scope === "global" ? ["--global", "--prefix", prefix] : []));
  const command = path.join(prefix, scope === "global" ? "bin" : "node_modules/.bin", "superstep");
  const cwd = makeProject(exampleFiles());

  const checked = await run(command, ["check", "reducers", "--format", "json"], { cwd });
  expect(checked.status).toBe(1);
  expect(JSON.parse(checked.stdout).findings).toMatchObject([
    { rule: "missing-reducer", file: "reducers/faulty.py" },
    { rule: "missing-reducer", file: "reducers/faulty.ts" },
  ]);
  const traced = await run(command, ["trace", "reducers/mended.ts"], { cwd });
  // The program and `trace` print side by side, in no fixed order.
  expect(traced).toMatchObject({ status: 0, stdout: expect.stringContaining("superstep 1") });
  expect(traced.stdout).toContain("35 is the best of 2 quotes");
}

test("installed from npm pack, it checks and traces", async () => {
  // A copy with no `prepare` script, which would rebuild `dist` under the other tests.
  const { scripts, ...manifest } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  const copy = makeProject({ "package.json": JSON.stringify(manifest) }, null);
  for (const entry of manifest.files) fs.cpSync(path.join(root, entry), path.join(copy, entry), { recursive: true });
  const tarball = (await npm(copy, "pack", "--silent")).trim();
  await expectToWork(path.join(copy, tarball), "global");
});

// It installs every build tool again, and sees only what is committed.
test.runIf(process.env.SUPERSTEP_SLOW_TESTS).each(["local", "global"] as const)(
  "after a %s install from a git URL, it checks and traces",
  { timeout: 600_000 },
  (scope) => expectToWork(`git+${pathToFileURL(root).href}`, scope),
);

// With a language listed, F5 would ask which debugger to use in every file of that language, graph or not.
test("the debugger claims no language", () => {
  const { contributes } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  expect(contributes.debuggers.flatMap((entry: { languages?: string[] }) => entry.languages ?? [])).toEqual([]);
});
