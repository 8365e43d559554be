// The time from Step Over to filled Variables, late in a long chat, over the real protocol.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { DebugClient } from "../test/support/debug-client";
import { median, percentile, report, time } from "./support/report";

const STEP = 1000;
const SAMPLES = 50;

const PROGRAM = `
import { AIMessage } from "@langchain/core/messages";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";

await new StateGraph(MessagesAnnotation)
  .addNode("reply", ({ messages }) => ({ messages: [new AIMessage(String(messages.length).padEnd(1000, "x"))] }))
  .addEdge(START, "reply")
  .addEdge("reply", "reply")
  .compile()
  .invoke({ messages: [] }, { recursionLimit: ${2 * STEP} });
`;

/** What an editor fetches after a stop, with every scope open and the channel opened in Changes. */
async function stepAndFill(client: DebugClient, command: string): Promise<void> {
  await client.request(command, { threadId: client.threadId });
  await client.stopped();
  await client.request("threads");
  const scopes = await client.scopes();
  const [changes] = await Promise.all(scopes.map(({ variablesReference }) => client.variables(variablesReference)));
  await client.variables(changes![0]!.variablesReference);
}

async function sample(client: DebugClient, command: string): Promise<number[]> {
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await time(() => stepAndFill(client, command)));
  return samples;
}

async function main(): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-bench-"));
  const program = path.join(folder, "chat.mjs");
  fs.writeFileSync(program, PROGRAM);
  fs.symlinkSync(path.resolve(__dirname, "../node_modules"), path.join(folder, "node_modules"), "junction");
  const client = new DebugClient();
  try {
    await client.launch({ program, stopOnEntry: false }, { nodes: [{ name: "reply", hitCondition: String(STEP) }] });
    await client.stopped();
    const over = await sample(client, "next");
    report("Step Over to filled Variables at step 1,000, median", median(over), "ms", 50);
    report("Step Over to filled Variables at step 1,000, 95th percentile", percentile(over, 0.95), "ms", 50);
    report("Step Back to filled Variables at step 1,000, median", median(await sample(client, "stepBack")), "ms", 50);
  } finally {
    await client.close();
    fs.rmSync(folder, { recursive: true });
  }
}

void main();
