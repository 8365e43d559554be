import type net from "node:net";
import type threads from "node:worker_threads";

export interface RelayData {
  port: number;
  /** Brings batches of lines to write, then `null` to end the socket. Takes back each line that is read. */
  messages: threads.MessagePort;
  /** Goes up by one for each batch that is written. Negative once the socket has closed. */
  progress: Int32Array;
  /** Goes up when commands have come, and when the socket closes. */
  arrivals: Int32Array;
}

/**
 * Carries lines between the program's thread and the socket. The relay runs in a thread of its own, from its source
 * text, so it can use nothing but its arguments.
 */
export function relay({ connect }: typeof net, { workerData }: typeof threads): void {
  const { port, messages, progress, arrivals } = workerData as RelayData;
  const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("utf8");
  let partial = "";
  const wake = () => {
    Atomics.add(arrivals, 0, 1);
    Atomics.notify(arrivals, 0);
  };
  messages.on("message", (batch: string | null) => {
    if (batch === null) return void socket.end();
    socket.write(batch, (error) => {
      if (error || socket.destroyed) return;
      Atomics.add(progress, 0, 1);
      Atomics.notify(progress, 0);
    });
  });
  messages.on("close", () => socket.end());
  socket.on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) messages.postMessage(line);
    wake();
  });
  socket.on("error", () => socket.destroy());
  socket.on("close", () => {
    Atomics.store(progress, 0, -1);
    Atomics.notify(progress, 0);
    wake();
    messages.close();
  });
}
