// The process that terminal.ts starts in the client's terminal. The keeper runs one command there and reports its exit.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { describeError } from "../../common/errors";
import type { Command } from "../plan/command";
import { Lines } from "../socket/lines";
import { startShared } from "./process";
import type { KeeperMessage } from "./terminal";

async function keep(addressFile: string): Promise<void> {
  const [port, secret] = fs.readFileSync(addressFile, "utf8").split(":");
  const lines = new Lines(net.connect(Number(port), "127.0.0.1"));
  const report = (message: KeeperMessage): void => lines.send(message);
  report({ type: "ready", secret: secret! });
  const [command] = (await once(lines, "message")) as [Command];
  try {
    const { pid, ended } = await startShared(command);
    report({ type: "started", pid });
    const ending = await ended;
    report({ type: "ended", ending });
    process.exitCode = ending.code ?? 1;
  } catch (cause) {
    report({ type: "failed", message: describeError(cause) });
  }
  lines.socket.end();
}

keep(process.argv[2]!).catch(() => console.error("This debug session has ended. Start it again from the editor."));
