import type net from "node:net";
import type threads from "node:worker_threads";

export interface RelayData {
  port: number;
  messages: threads.MessagePort;
  /** Goes up by one for each batch that is written. Negative once the socket has closed. */
  progress: Int32Array;
  /** 1 if the program's thread waits for its batches. Otherwise the relay lets them gather, as waking it costs more. */
  urgent: Int32Array;
  /** Goes up when commands have come, and when the socket closes. */
  arrivals: Int32Array;
}

/**
 * Carries lines between the program's thread and the socket. It runs in a thread of its own, from its source text,
 * so it can use nothing but its arguments.
 */
export function relay({ connect }: typeof net, { receiveMessageOnPort, workerData }: typeof threads): void {
  const GATHERING_MILLISECONDS = 10;
  const { port, messages, progress, urgent, arrivals } = workerData as RelayData;
  const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("utf8");
  let partial = "";
  const wake = () => {
    Atomics.add(arrivals, 0, 1);
    Atomics.notify(arrivals, 0);
  };
  messages.on("message", (first: string) => {
    Atomics.wait(urgent, 0, 0, GATHERING_MILLISECONDS);
    const batches = [first];
    for (let next; (next = receiveMessageOnPort(messages));) batches.push(next.message as string);
    socket.write(batches.join(""), (error) => {
      if (error || socket.destroyed) return;
      Atomics.add(progress, 0, batches.length);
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
