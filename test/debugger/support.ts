import { readFile } from "node:fs/promises";
import path from "node:path";
import { onTestFinished } from "vitest";
import { DebugClient, type Setup } from "../support/debug-client";

export const fixtures = path.join(__dirname, "fixtures");

/** An adapter that is closed after the test. */
export function connect(): DebugClient {
  const client = new DebugClient();
  onTestFinished(() => client.close());
  return client;
}

/** Debugs `fixtures/scenes.mjs`, which plays the named scenes one after another. */
export async function debug(scenes: string, options: object = {}, setup?: Setup): Promise<DebugClient> {
  const client = connect();
  await client.launch({ program: path.join(fixtures, "scenes.mjs"), args: scenes.split(" "), ...options }, setup);
  return client;
}

/** The text of the source line that the top frame shows. */
export async function lineInView(client: DebugClient): Promise<string> {
  const { source, line } = (await client.frames())[0]!;
  const text = source!.path
    ? await readFile(source!.path, "utf8")
    : (await client.request("source", { source })).content;
  return text.split("\n")[line - 1].trim();
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
