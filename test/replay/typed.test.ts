import path from "node:path";
import { expect, test } from "vitest";
import { openShop, SHOPS } from "../debugger/shop";
import { connect } from "../debugger/support";
import { superstep } from "../support/project";

const LOOKUP = 'call lookup {"order":"1"}';

test.each(SHOPS)("a test of %s repeats the answer and the turn that were typed in the debugger", async (file) => {
  const { server, options } = await openShop(file, `${LOOKUP}\nsay review this`);
  const client = connect();
  await client.launch({ ...options, prompts: true });
  expect(await client.where()).toMatch(/^interrupt: review/);
  await client.evaluate("/answer yes");
  await client.event("superstep/idle");
  await client.request("evaluate", { expression: `/turn ${LOOKUP}` });
  await client.event("superstep/idle");
  await client.request("superstep/save", { file: path.join(options.cwd, "typed.superstep") });
  expect(server.take()).toHaveLength(4);

  const python = options.python ? ["--python", options.python] : [];
  const { status, stdout } = await superstep(["test", ...python], { cwd: options.cwd });
  expect([status, server.take()], stdout).toEqual([0, []]);
});
