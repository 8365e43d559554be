// Calls on older versions of LangChain, and in a minified bundle.
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { makeProject, superstep } from "../../../support/project";
import { traced } from "../../../support/tracing";
import { outline, play } from "../support/scenes";
import { versions } from "../support/versions";

const PROGRAM = fs.readFileSync(path.join(__dirname, "fixtures/local.cjs"));

test.each([...Object.keys(versions), "bundled"])("calls are recorded and replayed on LangGraph %s", async (name) => {
  const folder = makeProject({ "main.cjs": PROGRAM }, await (versions[name as "newest"] ?? versions.newest)());
  const outfile = path.join(folder, "main.cjs");
  if (name === "bundled") {
    buildSync({ entryPoints: [outfile], outfile, allowOverwrite: true, bundle: true, minify: true, platform: "node" });
  }
  const first = await play(folder, (options) => superstep(["trace", "--out", "first", "main.cjs"], options));
  expect(first.effects, first.stderr).toEqual(["chat", "approve", "chat", "text", "shelf"]);
  const again = await play(folder, (options) =>
    traced(folder, ["--replay", "first", "--offline", "main.cjs"], options),
  );
  expect([again.results, again.effects], again.stderr).toEqual([first.results, []]);
  expect(outline(again.recording, "local").map((line) => line.replace(/(model|retriever) \S+/, "$1"))).toEqual([
    "agent: model",
    "tools: tool approve interrupted",
    "tools: tool approve",
    "finish: model",
    "finish: model",
    "finish: retriever",
  ]);
});
