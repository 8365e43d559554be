// The pre-commit hook and the GitHub Action, from the files that those tools read.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { pythonEnvironment } from "../../../scripts/environments";
import { SOURCE_EXTENSIONS } from "../../../src/analysis/languages/registry";
import { CLASH, inFolder, LEFTOVER_EDGE, MENDED_STATE } from "../../support/programs";
import { cli, makeProject, root, run } from "../../support/project";

const read = (name: string) => fs.readFileSync(path.join(root, name), "utf8");
const onUnix = test.skipIf(process.platform === "win32");

test("each hook takes every kind of source file, and nothing else", () => {
  for (const { files } of parse(read(".pre-commit-hooks.yaml"))) {
    const takes = (name: string) => new RegExp(files).test(name);
    expect(SOURCE_EXTENSIONS.filter((extension) => !takes(`a.${extension}`))).toEqual([]);
    expect(["README.md", "a.pyi", "bin/manage", "a.json"].filter(takes)).toEqual([]);
  }
});

onUnix("pre-commit fails a commit that changes only a schema", { timeout: 300_000 }, async () => {
  const python = await pythonEnvironment("pre-commit", ["pre-commit==4.7.0"]);
  const commit = async (cwd: string) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Start"]])
      await run("git", args, { cwd });
  };
  const hooks = makeProject({ ".pre-commit-hooks.yaml": read(".pre-commit-hooks.yaml") }, null);
  const cwd = makeProject({ ...inFolder("my app", { ...CLASH, "state.ts": MENDED_STATE }) }, null);
  await Promise.all([hooks, cwd].map(commit));
  const bin = makeProject({ superstep: `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n` }, null);
  fs.chmodSync(path.join(bin, "superstep"), 0o755);

  fs.writeFileSync(path.join(cwd, "my app/state.ts"), CLASH["state.ts"]);
  fs.writeFileSync(path.join(cwd, "README.md"), "Changed too.");
  await run("git", ["add", "."], { cwd });
  const env = { PATH: bin + path.delimiter + process.env.PATH, PRE_COMMIT_HOME: path.join(bin, "home") };
  const { status, stdout } = await run(python, ["-m", "pre_commit", "try-repo", hooks, "superstep-system"], {
    cwd,
    env,
  });
  expect([status, stdout]).toEqual([1, expect.stringMatching(/my app\/graph\.ts:\d+:\d+ error missing-reducer/)]);
});

onUnix("the Action annotates from a subfolder, writes SARIF, and fails as the check does", async () => {
  const action = parse(read("action.yml"));
  const step = action.runs.steps.at(-1);
  const workspace = makeProject(
    { ".git/HEAD": "", ...inFolder("apps/my $app", CLASH), "apps/a.ts": LEFTOVER_EDGE },
    null,
  );
  const runStep = (inputs: Record<string, string>) => {
    const fill = (text: string) =>
      text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => inputs[name] ?? action.inputs[name].default);
    const env = Object.fromEntries(Object.entries<string>(step.env).map(([name, value]) => [name, fill(value)]));
    // As the runner starts `shell: bash`.
    return run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
      cwd: path.join(workspace, fill(step["working-directory"])),
      env: { ...env, GITHUB_ACTION_PATH: root },
    });
  };

  const failed = await runStep({ "working-directory": "apps", paths: "my $app/state.ts\n", "sarif-file": "out.sarif" });
  expect([failed.status, failed.stdout]).toEqual([
    1,
    expect.stringMatching(/^::error file=apps\/my \$app\/graph\.ts,/),
  ]);
  expect(JSON.parse(fs.readFileSync(path.join(workspace, "apps/out.sarif"), "utf8")).runs[0].results).toHaveLength(1);
  expect((await runStep({ paths: "apps/a.ts" })).status).toBe(0);
  expect((await runStep({ paths: "apps/a.ts", strict: "true" })).status).toBe(1);
});
