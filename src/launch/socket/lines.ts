import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { MemoryWatch } from "../../common/heap-guard";

export interface Message {
  type: string;
}

/** JSON objects over a socket, one a line. */
export class Lines extends EventEmitter<{ message: [Message]; fault: [string]; close: [] }> {
  /** A longer line ends the connection. The default is just under the longest string that V8 can hold. */
  limit = 500_000_000;
  readonly closed: Promise<void>;
  private readonly memory = new MemoryWatch();
  private partial = "";

  constructor(readonly socket: Socket) {
    super();
    socket.setEncoding("utf8").setNoDelay();
    socket.on("data", (text: string) => this.receive(text));
    // A peer that is killed resets the connection; `close` follows.
    socket.on("error", () => {});
    this.closed = new Promise((resolve) => socket.on("close", () => resolve()));
    socket.on("close", () => this.emit("close"));
  }

  send(message: object): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }

  private receive(text: string): void {
    if (this.memory.isFull(this.partial)) {
      return this.fail("its recording has filled the memory. The program runs on unobserved");
    }
    for (let start = 0; !this.socket.destroyed;) {
      const end = text.indexOf("\n", start);
      const piece = text.slice(start, end < 0 ? undefined : end);
      if (this.partial.length + piece.length > this.limit) return this.fail("a message was too long");
      this.partial += piece;
      if (end < 0) return;
      const message = parseMessage(this.partial);
      if (!message) return this.fail("a message could not be read");
      this.memory.take(this.partial);
      this.partial = "";
      start = end + 1;
      this.emit("message", message);
    }
  }

  private fail(reason: string): void {
    this.emit("fault", reason);
    this.socket.destroy();
  }
}

function parseMessage(line: string): Message | undefined {
  try {
    const message = JSON.parse(line) as Partial<Message> | null;
    return typeof message?.type === "string" ? (message as Message) : undefined;
  } catch {
    return undefined;
  }
}
