import path from "node:path";
import { expect, test } from "vitest";
import { makeProject, run } from "../support/project";
import { connect, debug, fixtures, isAlive, lineInView } from "./support";

test("Step Over runs one superstep, and Changes has the updates in the order applied", async () => {
  const client = await debug("fanOut");
  expect(await client.where()).toMatchInlineSnapshot(`"entry: plan · fanOut, superstep 1"`);
  expect((await client.scopes()).map(({ name }) => name)).toEqual(["Changes", "State", "Next"]);
  expect(await client.view("Changes", 2)).toMatchInlineSnapshot(`
    "
    log: [] → ["start"]
      old: []
      input: ["start"] → ["start"]
      result: ["start"]
    "
  `);
  expect(await lineInView(client)).toBe("function plan() {");
  expect(client.output()).toBe("");

  expect(await client.step("next")).toMatchInlineSnapshot(`"step: a_slow + b_fast · fanOut, superstep 2"`);
  expect(await lineInView(client)).toBe("async function slow() {");
  expect(await client.view("Next")).toMatchInlineSnapshot(`
    "
    a_slow: edge from plan
    b_fast: edge from plan
    "
  `);
  await client.printed("planning\n");

  await client.step("next");
  // b_fast finishes first, yet LangGraph applies a_slow first.
  expect(await client.view("Changes", 2)).toMatchInlineSnapshot(`
    "
    log: ["start"] → ["start", "slow", "fast"]
      old: ["start"]
      a_slow: ["slow"] → ["start", "slow"]
      b_fast: ["fast"] → ["start", "slow", "fast"]
      result: ["start", "slow", "fast"]
    "
  `);
  expect(await client.view("State")).toMatchInlineSnapshot(`
    "
    log: ["start", "slow", "fast"]
    count: 1
    data: (empty)
    "
  `);
  expect(await client.walk("next", "next")).toMatchInlineSnapshot(`
    "
    next            step: END · fanOut, after superstep 3
    next            terminated
    "
  `);
  expect(await client.ended()).toBe(0);
  expect(client.events("thread")).toEqual([
    { reason: "started", threadId: 1 },
    { reason: "exited", threadId: 1 },
  ]);
  const order = client.messages.map((message) => Reflect.get(message, "command") ?? Reflect.get(message, "event"));
  expect(order.slice(0, 2)).toEqual(["initialize", "initialized"]);
  expect(order.slice(-2)).toEqual(["exited", "terminated"]);
});

test("output, exit code and reducer calls are those of a plain run", async () => {
  const scenes = "fanOut loop causes nested parallel clash poisoned nestedError limit approval calls";
  const plain = await run(process.execPath, [path.join(fixtures, "scenes.mjs"), ...scenes.split(" ")]);
  expect(plain.stdout).toMatch(/calls {"reducer":\d\d}/);

  const client = await debug(scenes);
  let stops = 0;
  for (let where = await client.where(); where !== "terminated"; where = await client.step("stepIn")) {
    for (const { name } of await client.scopes()) await client.view(name, 2);
    stops++;
  }
  expect(stops).toBeGreaterThan(40);
  const status = await client.ended();
  expect({ status, stdout: client.output("stdout"), stderr: client.output("stderr") }).toEqual(plain);
});

test("failures stop the run with the writers and their values in view", async () => {
  const client = await debug("clash poisoned nestedError limit", { stopOnEntry: false });
  const describe = async () => {
    const { exceptionId, description } = await client.request("exceptionInfo", { threadId: client.threadId });
    return `${exceptionId}: ${description.split("\n")[0]}`;
  };

  expect(await client.where()).toMatchInlineSnapshot(`"exception: left + right · clash, superstep 1"`);
  expect(await describe()).toMatchInlineSnapshot(
    `"InvalidUpdateError: \`count\` could not be merged in superstep 1: \`left\` wrote 1, \`right\` wrote 2."`,
  );
  expect((await client.view("Changes", 2)).replace(/Error: .*/g, "Error")).toMatchInlineSnapshot(`
    "
    count: (empty) → InvalidUpdateError
      old: (empty)
      left: 1
      right: 2
      error: InvalidUpdateError
    "
  `);
  expect(await lineInView(client)).toBe("() => ({ count: 2 }),");

  expect(await client.step("continue")).toMatchInlineSnapshot(`"exception: left + right · poisoned, superstep 1"`);
  expect(await client.view("Changes", 2)).toMatchInlineSnapshot(`
    "
    log: [] → RangeError: no poison
      old: []
      left: ["fine"] → ["fine"]
      right: ["poison"]
      error: RangeError: no poison
    "
  `);
  expect(await lineInView(client)).toContain('throw new RangeError("no poison")');

  expect(await client.step("continue")).toMatchInlineSnapshot(
    `"exception: two · inner, superstep 2 < sub · nested, superstep 1"`,
  );
  expect(await client.view("Next")).toMatchInlineSnapshot(`
    "
    two: edge from one; threw TypeError: bad word
    "
  `);
  expect(await lineInView(client)).toContain('throw new TypeError("bad word")');

  // The subgraph's error does not stop its parent too.
  expect(await client.step("continue")).toMatchInlineSnapshot(`"exception: tick · loop, superstep 2"`);
  expect(await describe()).toMatch(/^GraphRecursionError: .*recursion limit/i);
  expect(await client.step("continue")).toBe("terminated");
  expect(await client.ended()).toBe(1);
});

test("Stop ends the program", async () => {
  const client = await debug("pid fanOut");
  await client.stopped();
  await client.printed("pid");
  await client.request("disconnect");
  expect(isAlive(Number(/pid (\d+)/.exec(client.output())![1]))).toBe(false);
  expect(client.output()).not.toContain("planning");
  expect(client.output("important")).toBe("");
});

test("a program that cannot be debugged gets a message that says why", async () => {
  const cwd = makeProject({ "throws.mjs": 'throw new Error("no API key");', "quiet.mjs": 'console.log("hello");' });
  await expect(connect().launch({ program: path.join(cwd, "{missing}.mjs") })).rejects.toThrow("{missing}.mjs");

  const [throws, quiet] = [connect(), connect()];
  await throws.launch({ program: path.join(cwd, "throws.mjs") });
  expect(await throws.ended()).toBe(1);
  expect(throws.output("important")).toContain("no API key");

  await quiet.launch({ program: path.join(cwd, "quiet.mjs") });
  expect(await quiet.ended()).toBe(0);
  expect(quiet.output("stdout")).toBe("hello\n");
  expect(quiet.output("important")).toMatch(/invok.*"graph"/s);
});
