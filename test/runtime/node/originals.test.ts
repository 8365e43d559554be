import { expect, test } from "vitest";
import { run } from "../../support/project";
import { builderSource, IMPORT, makeProjectWithoutTsx, REQUIRE, traced } from "../../support/tracing";

/** Puts a counting spy on every function that a test might mock, runs `work`, and prints the counts. */
const SPIED = `async function spied(require, work) {
  const counts = {};
  const { log } = console;
  const owners = { JSON, Date, Math, performance, process };
  for (const name of ["fs", "os", "timers", "crypto", "vm", "worker_threads"]) owners[name] = require("node:" + name);
  const spy = (owner, label, key) => {
    const count = () => (counts[label + "." + key] = (counts[label + "." + key] ?? 0) + 1);
    owner[key] = new Proxy(owner[key], {
      apply: (...call) => (count(), Reflect.apply(...call)),
      construct: (...call) => (count(), Reflect.construct(...call)),
    });
  };
  const some = { Math: ["random"], performance: ["now"], process: ["on", "nextTick", "cwd", "hrtime", "exit"] };
  for (const [label, owner] of Object.entries(owners)) {
    for (const key of some[label] ?? Object.getOwnPropertyNames(owner)) {
      const { value, writable } = Object.getOwnPropertyDescriptor(owner, key) ?? { value: owner[key], writable: true };
      if (writable && typeof value === "function") spy(owner, label, key);
    }
  }
  for (const key of ["setTimeout", "setInterval", "setImmediate", "clearTimeout"]) spy(globalThis, "global", key);
  await work();
  log(Object.entries(counts).sort().join(" "));
}`;

test("the probe adds no call that a spy can count", async () => {
  const folder = makeProjectWithoutTsx({
    "main.cjs": `${REQUIRE}\n${builderSource()}\n${SPIED}\nspied(require, () => builder.compile().invoke({}));`,
  });
  const { stdout } = await run(process.execPath, ["main.cjs"], { cwd: folder });
  expect(stdout).toContain("Date.now");
  expect(await traced(folder, ["main.cjs"])).toMatchObject({ stdout, runs: ["first,second"] });
});

test("tests that mock files, clocks and the environment pass, and are recorded", async () => {
  const folder = makeProjectWithoutTsx({
    "graph.test.mjs": `${IMPORT}\n${builderSource()}
      import assert from "node:assert"; import fs from "node:fs"; import { test } from "node:test";
      test("runs", async (t) => {
        const read = t.mock.method(fs, "readFileSync", () => "throw new Error('ran as code')");
        t.mock.method(performance, "now", () => assert.fail("clock"));
        t.mock.timers.enable();
        process.env = {};
        assert.deepEqual((await builder.compile().invoke({})).log, ["first", "second"]);
        assert.equal(read.mock.callCount(), 0);
      });`,
  });
  expect(await traced(folder, ["--exec", "--", "node", "--test"])).toMatchObject({ status: 0, runs: ["first,second"] });
});

test("TypeScript that is loaded under a mock of fs is compiled from its own file", async () => {
  const folder = makeProjectWithoutTsx({
    "late.cts": `export const text: string = "from the file";`,
    "main.cts": `${REQUIRE}\n${builderSource()}
      const fs = require("node:fs");
      fs.readFileSync = fs.openSync = () => "console.log('from the mock')";
      fs.existsSync = () => false;
      console.log(require("./late.cts").text);
      builder.compile().invoke({});`,
  });
  expect(await traced(folder, ["main.cts"])).toMatchObject({ stdout: "from the file\n", runs: ["first,second"] });
});
