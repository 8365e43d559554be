import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type ModelServer, startModelServer } from "../../support/model-server";
import { type Finished, makeProject, superstep } from "../../support/project";
import { pythonWithClients } from "../../support/python";

const source = fs.readFileSync(path.join(__dirname, "fixtures/assistant.py"), "utf8");
type Traced = Finished & { requests: number; effects: string[] };

let cwd: string;
let server: ModelServer;
let recorded: Traced;

async function trace(edits: Record<string, string>, args: string[]): Promise<Traced> {
  let edited = source;
  for (const [old, now] of Object.entries(edits)) {
    expect(edited).toContain(old);
    edited = edited.replace(old, now);
  }
  fs.writeFileSync(path.join(cwd, "main.py"), edited);
  const python = await pythonWithClients();
  const finished = await superstep(["trace", "--python", python, ...args, "main.py"], { cwd, env: server.env });
  const effects = [...finished.stderr.matchAll(/^effect: (\w+)/gm)].map((match) => match[1]!);
  return { ...finished, requests: server.take().length, effects };
}

const replay = (edits: Record<string, string>, ...args: string[]): Promise<Traced> =>
  trace(edits, ["--replay", "first.superstep", "--out", "again.superstep", ...args]);

beforeAll(async () => {
  cwd = makeProject({}, null);
  server = await startModelServer();
  recorded = await trace({}, ["--out", "first.superstep"]);
  expect(recorded, recorded.stderr).toMatchObject({ status: 0, requests: 5, effects: ["remember", "search"] });
}, 600_000);

afterAll(() => server.close());

test("edited code makes no request, though its tool has moved", async () => {
  const edits = { "@tool\n": "# Moved.\n@tool\n", "print([": "print(0, [" };
  const replayed = await replay(edits);
  expect(replayed, replayed.stderr).toMatchObject({ stdout: `0 ${recorded.stdout}`, requests: 0, effects: [] });
});

test("an edit of the last prompt makes one request", async () => {
  const replayed = await replay({ "Conclude.": "Sum up." });
  expect(replayed, replayed.stderr).toMatchObject({ status: 0, requests: 1, effects: [] });
});

test("a tool whose default was edited runs, and an offline replay stops before the prompt that this changes", async () => {
  const edit = { "limit=3": "limit=5" };
  expect(await replay(edit)).toMatchObject({ status: 0, requests: 3, effects: ["search"] });
  const stopped = await replay(edit, "--offline", "--live", "search");
  expect(stopped).toMatchObject({ status: 1, stdout: "", requests: 0, effects: ["search"] });
  expect(stopped.stderr).toContain("5 pages on owls");
});
