// A recording of 10,000 supersteps that each append a 5 kB message: 50 MB of state.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { children, diff, explain, preview, Recording, type Step } from "../src/recording";
import { readInto, readRecording } from "../src/recording/file/reader";
import { saveRecording } from "../src/recording/file/writer";
import { printRecording } from "../src/recording/text/printer";
import type { Ref } from "../src/runtime/protocol";
import { percentile, report, time } from "./support/report";

const STEPS = 10_000;

function longChat(): Recording {
  const recording = new Recording();
  const connection = recording.connect();
  const channels = [{ name: "messages", merge: "each" as const, input: true, output: true, private: false }];
  const shape = { name: "chat", channels, nodes: [{ name: "reply" }], edges: [], routers: [] };
  connection.accept({ type: "graph", graph: 0, shape });
  connection.accept({ type: "values", nodes: [{ kind: "list", items: [] }] });
  connection.accept({ type: "run", run: 0, graph: 0, namespace: [], state: [["messages", [0]]] });
  for (let step = 0; step < STEPS; step++) {
    const old = step * 4;
    const task = `t${step}`;
    connection.accept({ type: "plan", run: 0, step, tasks: [{ id: task, node: "reply", causes: [] }], joins: [] });
    connection.accept({
      type: "values",
      nodes: [
        { kind: "text", text: `${step} `.padEnd(5000, "word ") },
        {
          kind: "object",
          role: "ai",
          entries: [
            ["id", task],
            ["content", [old + 1]],
          ],
        },
        { kind: "list", items: [[old + 2]] },
        { kind: "list", base: old, keep: step, items: [[old + 2]] },
      ],
    });
    const result: Ref = [old + 4];
    const updates = [{ task, value: [old + 3] as Ref, result }];
    connection.accept({ type: "merge", run: 0, step, channels: [{ name: "messages", old: [old], updates, result }] });
  }
  return recording;
}

function look(recording: Recording, step: Step): void {
  const messages = recording.stateAfter(step).get("messages")!;
  for (const { value } of children(recording.values, messages, 300, 100)) preview(recording.values, value);
  diff(recording.values, step.channels[0]!.old, messages);
  explain(recording, step);
}

async function main(): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  const file = path.join(folder, "chat.superstep");
  try {
    const recording = longChat();
    report("Save 10,000 steps, 50 MB of state", await time(() => saveRecording(recording, file)), "ms");
    report("Its file", fs.statSync(file).size / 1e6, "MB", 60);
    report("Open it", await time(() => readRecording(file)), "ms");
    const printed = new Recording();
    printRecording(printed, { write: () => {}, color: false });
    report("Open and print it", await time(() => readInto(printed, file)), "ms");
    const looks: number[] = [];
    for (const step of recording.runs[0]!.steps.slice(-200)) looks.push(await time(() => look(recording, step)));
    report("State, diff and a page of one step, 95th percentile", percentile(looks, 0.95), "ms", 10);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

void main();
