import type net from "node:net";
import type { MessagePort } from "node:worker_threads";

export interface RelayData {
  port: number;
  messages: MessagePort;
  /** Goes up by one for each batch that is written and for the first command. Negative once the socket has closed. */
  progress: Int32Array;
}

/**
 * Carries lines between the program's thread and the socket. It runs in a thread of its own, from its source text,
 * so it can use nothing but its arguments.
 */
export function relay({ connect }: typeof net, { port, messages, progress }: RelayData): void {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("utf8");
  let partial = "";
  let welcomed = false;
  messages.on("message", (batch: string) =>
    socket.write(batch, (error) => {
      if (error || socket.destroyed) return;
      Atomics.add(progress, 0, 1);
      Atomics.notify(progress, 0);
    }),
  );
  messages.on("close", () => socket.end());
  socket.on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) messages.postMessage(line);
    if (welcomed || lines.length === 0) return;
    welcomed = true;
    Atomics.add(progress, 0, 1);
    Atomics.notify(progress, 0);
  });
  socket.on("error", () => socket.destroy());
  socket.on("close", () => {
    Atomics.store(progress, 0, -1);
    Atomics.notify(progress, 0);
    messages.close();
  });
}
