import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "./client";

/** An editor stops responding if it gets more than this in each interval, so the rest of the output waits. */
const MAX_CHARACTERS = 256 * 1024;
/** Long enough for the editor to handle other events, and still 25 MB of output a second. */
const INTERVAL_MILLISECONDS = 10;

/** Passes the program's output on to the Debug Console, all of it, at a pace that an editor can take. */
export function forwardOutput(
  client: Client,
): (stream: "stdout" | "stderr", text: string) => Promise<void> | undefined {
  let sent = 0;
  return (category, output) => {
    client.send("output", { category, output });
    sent += output.length;
    if (sent < MAX_CHARACTERS) return undefined;
    sent = 0;
    return sleep(INTERVAL_MILLISECONDS);
  };
}
