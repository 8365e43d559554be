// The watchdog's process. Its input is a line of process ids for each change, and an empty line if all went well.
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { endTree } from "./tree";

async function reap(folder: string): Promise<void> {
  const last = (await text(process.stdin)).split("\n").at(-2);
  if (!last) return;
  await endTree({ folder, roots: JSON.parse(last) as number[] });
  fs.rmSync(folder, { recursive: true, force: true });
}

void reap(process.argv[2]!);
