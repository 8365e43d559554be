import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { compareRecordings } from "../../src/recording/compare";
import { readRecording } from "../../src/recording/file/reader";
import { type ModelServer, startModelServer } from "../support/model-server";
import { type Fixture, recordFixture } from "./support";

let server: ModelServer;
let agent: Fixture;
let file: string;
beforeAll(async () => {
  server = await startModelServer();
  agent = await recordFixture("agent.mjs", server);
  file = path.join(agent.cwd, "run.superstep");
});
afterAll(() => server.close());

test.each([
  ["a call that streams now", { "model.invoke(`Summarise:": "model.stream(`Summarise:" }, "A test sends nothing"],
  [
    "an old answer that breaks the program",
    { "Summarise:": "Shorten:", "+ content": "+ JSON.parse(content)" },
    "then failed",
  ],
])("--update does not accept %s", async (_, edits, message) => {
  const before = fs.readFileSync(file, "utf8");
  const finished = await agent.run(["test", "--update"], edits);
  expect(finished).toMatchObject({ status: 1, requests: [], stdout: expect.stringContaining(message) });
  expect(fs.readFileSync(file, "utf8")).toBe(before);
});

test("the order in which parallel calls with one input start is no difference", async () => {
  const [recorded, swapped] = [await readRecording(file), await readRecording(file)];
  const { calls } = swapped.calls.find(({ kind }) => kind === "tool")!.task!;
  expect(calls.filter(({ kind }) => kind === "http")).toHaveLength(2);
  calls.reverse();
  expect(compareRecordings(recorded, swapped)).toEqual([]);
});
