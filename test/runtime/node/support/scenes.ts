// Runs the scenes of `calls/fixtures/scenes.cjs`, each time against a model server of their own.
import fs from "node:fs";
import path from "node:path";
import type { Call, Recording, Run } from "../../../../src/recording";
import { callsIn } from "../../../../src/recording/calls/queries";
import { startModelServer } from "../../../support/model-server";
import { type Finished, makeProject, type RunOptions } from "../../../support/project";
import { nodeWithClients } from "./clients";

const fixtures = path.join(__dirname, "../calls/fixtures");

export async function sceneProject(): Promise<string> {
  const files = fs.readdirSync(fixtures).map((name) => [name, fs.readFileSync(path.join(fixtures, name))]);
  return makeProject({ ...Object.fromEntries(files), "effects.txt": "" }, await nodeWithClients());
}

export const effectsIn = (folder: string): string[] =>
  fs.readFileSync(path.join(folder, "effects.txt"), "utf8").split("\n").filter(Boolean);

/** Adds what each scene printed, the requests that the server got, and the side effects of the tools. */
export async function play<Result extends Finished>(cwd: string, start: (options: RunOptions) => Promise<Result>) {
  const server = await startModelServer();
  fs.writeFileSync(path.join(cwd, "effects.txt"), "");
  const finished = await start({ cwd, env: server.env }).finally(() => server.close());
  const lines = finished.stdout.split("\n").filter((line) => line.startsWith('["'));
  return {
    ...finished,
    results: Object.fromEntries(lines.map((line) => JSON.parse(line))),
    requests: server.take().map(({ headers: { host, ...headers }, ...request }) => ({ ...request, headers })),
    effects: effectsIn(cwd),
  };
}

export const runsOf = (recording: Recording, scene: string): Run[] =>
  recording.runs.filter((run) => !run.parent && run.graph.name === scene);

export const callsOf = (recording: Recording, scene: string): Call[] =>
  [...callsIn(runsOf(recording, scene))].sort((a, b) => recording.calls.indexOf(a) - recording.calls.indexOf(b));

/** One line for each call: `node: kind name`, its status unless it is done, and those of its responses. */
export function outline(recording: Recording, scene: string): string[] {
  return callsOf(recording, scene).map(({ task, kind, name, status, exchanges }) =>
    [`${task?.node}:`, kind, name.replace(/http:\/\/[^/]+/, ""), status !== "done" && status]
      .concat(exchanges.map(({ response }) => String(response?.status)))
      .filter(Boolean)
      .join(" "),
  );
}
