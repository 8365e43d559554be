import fs from "node:fs";
import { expect, test } from "vitest";
import { HEADER } from "../../src/recording/file/format";
import { sample } from "../recording/support/tour";
import { makeProject, superstep } from "../support/project";

const show = (args: string[], cwd?: string, color = "0") =>
  superstep(["show", ...args], { cwd, env: { FORCE_COLOR: color } });

test("prints each superstep, with escapes as text", async () => {
  const { status, stdout } = await show([sample]);
  expect(status).toBe(0);
  expect(stdout).not.toContain("\u001b");
  await expect(stdout.replace(/at \S*tour\.mjs/g, "at tour.mjs")).toMatchFileSnapshot("fixtures/show-tour.txt");
});

test("--step prints that superstep in full, in colour if asked", async () => {
  const { stdout } = await show([sample, "--step", "1"], undefined, "1");
  expect(new Set(stdout.match(/superstep \d+:/g))).toEqual(new Set(["superstep 1:"]));
  expect(stdout).toContain("\u001b[1m");
  expect(stdout).not.toContain("more updates");
});

test("--format json has the documented shape", async () => {
  const { runs } = JSON.parse((await show([sample, "--format", "json"])).stdout);
  const named = (name: string) => runs.find(({ graph }: { graph: string }) => graph === name);
  expect(runs[0]).toMatchObject({ id: "r1", graph: "fine-parallel", namespace: [] });
  const task = expect.any(String);
  expect(runs[0].steps[1].channels).toEqual([
    {
      name: "log",
      old: ["start"],
      updates: [
        { task, node: "a", value: ["a"], result: ["start", "a"] },
        { task, node: "b", value: ["b"], result: ["start", "a", "b"] },
      ],
      result: ["start", "a", "b"],
    },
  ]);
  expect(named("clash").steps[1].channels).toEqual([
    {
      name: "topic",
      updates: [
        { task, node: "a", value: "x" },
        { task, node: "b", value: "y" },
      ],
      error: expect.stringContaining("InvalidUpdateError"),
    },
  ]);
  expect(named("fine-inner").parent).toBe(named("shared-key").id);
});

test("a recording that does not fit in memory is refused", async () => {
  const values = `${JSON.stringify({ type: "values", nodes: [{ kind: "list", items: ["x".repeat(1e6)] }] })}\n`;
  const cwd = makeProject({ huge: `${JSON.stringify(HEADER)}\n${values.repeat(100)}` }, null);
  const { status, stderr } = await superstep(["show", "huge"], {
    cwd,
    env: { NODE_OPTIONS: "--max-old-space-size=128 --max-semi-space-size=4" },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("huge is too large for this process's memory")]);
});

test("a cut-off file is shown with a notice, and what cannot be shown gives status 2", async () => {
  const cwd = makeProject({ "cut.superstep": fs.readFileSync(sample).subarray(0, 5000), "other.json": "{}" }, null);
  const [cut, ...failures] = await Promise.all(
    [["cut.superstep", "--format", "json"], ["other.json"], ["missing"], [sample, "--step", "99"]].map((args) =>
      show(args, cwd),
    ),
  );
  expect(cut).toMatchObject({ status: 0, stderr: expect.stringContaining("cut off") });
  expect(JSON.parse(cut!.stdout)).toMatchObject({ cutOff: true });
  expect(failures).toEqual(
    ["is not a Superstep recording", "no such file", "has no superstep 99"].map((words) => ({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(words),
    })),
  );
});
