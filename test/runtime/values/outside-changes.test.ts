import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { toJson } from "../../../src/recording";
import { makeProject } from "../../support/project";
import { pythons } from "../../support/python";
import { traced } from "../../support/tracing";

test.each(["outside-changes.mjs", "outside_changes.py"])("%s: no node is blamed, and old is exact", async (program) => {
  const cwd = makeProject({ [program]: fs.readFileSync(path.join(__dirname, "fixtures", program)) });
  const options = program.endsWith(".py") ? ["--python", await pythons.newest()] : [];
  const { status, stderr, recording } = await traced(cwd, [...options, program]);
  expect(status, stderr).toBe(0);
  const [note, pay] = recording.runs[0].steps.slice(-2);

  const { old, result } = pay.channels[0];
  expect([old, result].map((ref) => toJson(recording.values, ref))).toEqual([
    ["apple", "pear"],
    ["apple", "pear", "paid"],
  ]);
  expect(pay.mutations).toEqual([]);
  expect(note.mutations).toMatchObject([
    { channel: "latest", by: "reducer", tasks: [] },
    { channel: "cart", by: "task", tasks: [] },
  ]);
  expect(toJson(recording.values, recording.stateAfter(note).get("latest"))).toEqual({ item: "apple", stamped: true });
});
