import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { Lines, type Message } from "./lines";

/** A greeting has about 150 characters. A peer without the secret must not be able to fill the memory. */
const GREETING_LIMIT = 4096;
/** A probe greets as soon as it connects, so this only has to allow for a very busy machine. */
const GREETING_MILLISECONDS = 30_000;
/** More than the test workers that may connect at once, and well below the usual limit of 1,024 open files. */
const MAX_UNVERIFIED = 256;

export interface Server {
  /** `<port>:<secret>`. */
  address: string;
  close(): void;
}

/** Listens on loopback. `admit` gets only the connections whose first message holds this server's secret. */
export async function listen(admit: (greeting: Message, lines: Lines) => void): Promise<Server> {
  const secret = randomBytes(24).toString("hex");
  const sockets = new Set<net.Socket>();
  const unverified = new Set<net.Socket>();

  const server = net.createServer((socket) => {
    // The oldest makes room, so that idle connections cannot lock a probe out.
    if (unverified.size >= MAX_UNVERIFIED) {
      const [oldest] = unverified;
      unverified.delete(oldest!);
      oldest!.destroy();
    }
    sockets.add(socket);
    unverified.add(socket);
    const deadline = setTimeout(() => socket.destroy(), GREETING_MILLISECONDS);
    const lines = new Lines(socket);
    const fullLimit = lines.limit;
    lines.limit = GREETING_LIMIT;
    lines.once("close", () => {
      clearTimeout(deadline);
      sockets.delete(socket);
      unverified.delete(socket);
    });
    lines.once("message", (greeting) => {
      if (!isSameSecret((greeting as { secret?: unknown }).secret, secret)) return void socket.destroy();
      clearTimeout(deadline);
      unverified.delete(socket);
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

/** Takes as long for a near miss as for any other, so that the secret cannot be guessed by timing. */
export function isSameSecret(given: unknown, secret: string): boolean {
  if (typeof given !== "string") return false;
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
