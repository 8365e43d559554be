import path from "node:path";
import { expect, test } from "vitest";
import { Comparison } from "../../src/inspector/host/comparison";
import { readRecording } from "../../src/recording/file/reader";
import { saveRecording } from "../../src/recording/file/writer";
import { makeProject } from "../support/project";
import { builderSource, IMPORT, INVOKE, traced } from "../support/tracing";

test("a secret that was redacted from only one side is no difference", async () => {
  const source = [IMPORT, builderSource('return { log: ["postgres://app:hunter2secret@db/shop"] }'), INVOKE];
  const folder = makeProject({ "main.mjs": source.join("\n") });
  const { recording } = await traced(folder, ["--keep-secrets", "main.mjs"]);
  recording.keepSecrets = false;
  const file = path.join(folder, "saved.superstep");
  saveRecording(recording, file);
  const saved = await readRecording(file);
  expect([recording.redacted.count, saved.redacted.count > 0]).toEqual([0, true]);
  const comparison = new Comparison(recording, recording.runs[0]!, { name: "saved", recording: saved });
  expect(comparison.view().differences.items).toEqual([]);
});
