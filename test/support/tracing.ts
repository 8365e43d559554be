import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import type { Recording } from "../../src/recording";
import { readRecording } from "../../src/recording/file/reader";
import { type Finished, makeProject, root, type RunOptions, superstep } from "./project";

const NAMES = "{ Annotation, START, StateGraph }";
export const IMPORT = `import ${NAMES} from "@langchain/langgraph";`;
export const REQUIRE = `const ${NAMES} = require("@langchain/langgraph");`;

/** Declares `builder`, whose nodes `first` and `second` each add their name to `log`. `second` runs `work` first. */
export function builderSource(work = ""): string {
  return `const State = Annotation.Root({ log: Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }) });
const builder = new StateGraph(State)
  .addNode("first", () => ({ log: ["first"] }))
  .addNode("second", async (state, config) => { ${work}; return { log: ["second"] }; })
  .addEdge(START, "first")
  .addEdge("first", "second");`;
}

export const INVOKE = `builder.compile().invoke({}).then(({ log }) => console.log(log.join()));`;

/** A project that has LangGraph, but no tsx. */
export function makeProjectWithoutTsx(files: Record<string, string>): string {
  const folder = makeProject(files, null);
  fs.mkdirSync(path.join(folder, "node_modules"), { recursive: true });
  fs.symlinkSync(path.join(root, "node_modules/@langchain"), path.join(folder, "node_modules/@langchain"), "junction");
  return folder;
}

export interface Traced extends Finished {
  recording: Recording;
  /** For each run, the nodes that were planned, in order. */
  runs: string[];
}

export function nodesRun(recording: Recording): string[] {
  return recording.runs.map(({ steps }) =>
    steps
      .flatMap(({ tasks }) => tasks.map(({ node }) => node))
      .filter((node) => node !== "__start__")
      .join(),
  );
}

/** Runs `superstep trace --out` in `cwd`, and reads what it recorded. */
export async function traced(cwd: string, args: string[], options?: RunOptions): Promise<Traced> {
  const file = path.join(makeProject({}, null), "run.superstep");
  const finished = await superstep(["trace", "--out", file, ...args], { cwd, ...options });
  expect(fs.existsSync(file), finished.stderr).toBe(true);
  const recording = await readRecording(file);
  return { ...finished, recording, runs: nodesRun(recording) };
}

/** A killed process whose parent is gone may stay listed until the system collects it. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export async function expectGone(pids: number[]): Promise<void> {
  expect(pids).not.toEqual([]);
  await expect.poll(() => pids.filter(isAlive), { timeout: 30_000 }).toEqual([]);
}
