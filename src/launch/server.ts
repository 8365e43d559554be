import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { Lines, type Message } from "./lines";

const GREETING_LIMIT = 4096;
const GREETING_MILLISECONDS = 30_000;
const STRANGER_LIMIT = 256;

export interface Server {
  /** `<port>:<secret>`. */
  address: string;
  close(): void;
}

/** Listens on loopback. `admit` gets only the connections whose first message holds this server's secret. */
export async function listen(admit: (greeting: Message, lines: Lines) => void): Promise<Server> {
  const secret = randomBytes(24).toString("hex");
  const sockets = new Set<net.Socket>();
  const strangers = new Set<net.Socket>();

  const server = net.createServer((socket) => {
    // The oldest makes room, so that idle strangers cannot lock a probe out.
    if (strangers.size >= STRANGER_LIMIT) {
      const [oldest] = strangers;
      strangers.delete(oldest!);
      oldest!.destroy();
    }
    sockets.add(socket);
    strangers.add(socket);
    const deadline = setTimeout(() => socket.destroy(), GREETING_MILLISECONDS);
    const lines = new Lines(socket);
    const fullLimit = lines.limit;
    lines.limit = GREETING_LIMIT;
    lines.once("close", () => {
      clearTimeout(deadline);
      sockets.delete(socket);
      strangers.delete(socket);
    });
    lines.once("message", (greeting) => {
      if (!holdsSecret(greeting, secret)) return void socket.destroy();
      clearTimeout(deadline);
      strangers.delete(socket);
      lines.limit = fullLimit;
      admit(greeting, lines);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // A failed accept loses only that connection.
  server.on("error", () => {});

  return {
    address: `${(server.address() as net.AddressInfo).port}:${secret}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function holdsSecret(greeting: Message & { secret?: unknown }, secret: string): boolean {
  if (typeof greeting.secret !== "string") return false;
  const [given, expected] = [Buffer.from(greeting.secret), Buffer.from(secret)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
