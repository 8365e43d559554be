import { once } from "node:events";
import net from "node:net";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Message } from "../../../src/launch/socket/lines";
import { listen, type Server } from "../../../src/launch/socket/server";

let server: Server;
let received: Message[];
beforeEach(async () => {
  received = [];
  server = await listen((greeting, lines) => {
    received.push(greeting);
    lines.on("message", (message) => received.push(message));
  });
});
afterEach(() => {
  vi.useRealTimers();
  server.close();
});

async function connect(text: string | Buffer = "") {
  const socket = net.connect(Number(server.address.split(":")[0]), "127.0.0.1").on("error", () => {});
  const closed = new Promise((resolve) => socket.resume().on("close", resolve));
  await once(socket, "connect");
  socket.write(text);
  return { socket, closed };
}

const hello = (secret: unknown = server.address.split(":")[1]) => `${JSON.stringify({ type: "hello", secret })}\n`;

test.each([
  ["a wrong secret, whatever follows it", () => hello("0".repeat(48)) + hello()],
  ["a secret of another type", () => hello(null)],
  ["a web request", () => "GET / HTTP/1.1\r\n\r\n"],
  ["null", () => "null\n"],
  ["an endless line", () => "x".repeat(1 << 20)],
])("drops a connection that sends %s", async (_name, text) => {
  await (
    await connect(text())
  ).closed;
  expect(received).toEqual([]);
});

test("drops a silent connection in the end", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const { socket, closed } = await connect();
  while (vi.getTimerCount() === 0) await new Promise(setImmediate);
  vi.runAllTimers();
  await closed;
  expect(socket.destroyed).toBe(true);
});

test("idle connections are capped, and do not lock a probe out", async () => {
  const idle = [];
  for (let count = 0; count < 300; count++) idle.push(await connect());
  await Promise.all(idle.slice(0, 44).map(({ closed }) => closed));
  await connect(hello());
  await expect.poll(() => received.length, { timeout: 60_000 }).toBe(1);
});

test("reads long messages, however they are cut, once the secret is given", async () => {
  const message = { type: "problem", message: "語\u2028\r".repeat(50_000) };
  const bytes = Buffer.from(`${hello()}${JSON.stringify(message)}\n`);
  const { socket } = await connect(bytes.subarray(0, 10));
  for (let at = 10; at < bytes.length; at += 10_001) {
    await new Promise((sent) => socket.write(bytes.subarray(at, at + 10_001), sent));
  }
  await expect.poll(() => received[1], { timeout: 60_000 }).toEqual(message);
});
