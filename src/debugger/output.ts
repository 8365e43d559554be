import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "./client";

/** An editor that is sent more than this in each interval stops responding. The program waits for the rest. */
const MOST_CHARACTERS = 256 * 1024;
const INTERVAL_MILLISECONDS = 10;

/** Passes the program's output on to the Debug Console, all of it, at a pace that an editor can take. */
export function forwardOutput(
  client: Client,
): (stream: "stdout" | "stderr", text: string) => Promise<void> | undefined {
  let sent = 0;
  return (category, output) => {
    client.send("output", { category, output });
    sent += output.length;
    if (sent < MOST_CHARACTERS) return undefined;
    sent = 0;
    return sleep(INTERVAL_MILLISECONDS);
  };
}
