import path from "node:path";
import { expect, test } from "vitest";
import { debug, fixtures } from "./support";

const lines = { file: path.join(fixtures, "graphs.mjs"), line: 21 };

test("a bare client is never asked to attach, whatever its breakpoints", async () => {
  const client = await debug("fanOut", {}, { lines });
  await client.stopped();
  expect(await client.step("stepIn")).toMatch(/^step: a_slow/);
  expect(await client.step("continue")).toBe("terminated");
  expect(client.events("superstep/attach")).toEqual([]);
});

test("with a line breakpoint, the program waits as it loads LangGraph until the client has attached", async () => {
  const client = await debug("pid fanOut loop", { lineDebugging: true, stopOnEntry: false }, { lines });
  const { body } = await client.event("superstep/attach");
  expect(body.language).toBe("javascript");
  // The inspector's id is told to the client alone.
  expect(body.url).toMatch(new RegExp(`^ws://127.0.0.1:${body.port}/[\\w-]{36}$`));
  for (const page of ["json", "json/list"])
    expect((await fetch(`http://127.0.0.1:${body.port}/${page}`)).status).toBe(404);
  expect(client.output("stdout")).toBe("");

  await client.request("superstep/attached", { pid: body.pid });
  expect(await client.ended()).toBe(0);
  expect(client.events("superstep/attach")).toHaveLength(1);
});

test("with none in its language, attaching waits for a Step Into, and a failure to attach costs only the lines", async () => {
  const client = await debug("fanOut", { lineDebugging: true }, { lines: { file: "/elsewhere/main.py", line: 1 } });
  await client.stopped();
  await client.step("next");
  expect(client.events("superstep/attach")).toEqual([]);

  await client.request("stepIn", { threadId: client.threadId });
  const { body } = await client.event("superstep/attach");
  await client.request("superstep/attached", { pid: body.pid, error: "No debugger is installed." });
  expect(await client.where()).toMatch(/^step: report/);
  expect(client.output("important")).toContain("though supersteps will. No debugger is installed.");
  expect(await client.walk("stepIn", "continue")).toContain("terminated");
});
