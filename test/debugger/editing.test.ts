import path from "node:path";
import { expect, test } from "vitest";
import { connect, debug, fixtures } from "./support";

const graphs = path.join(fixtures, "graphs.mjs");

test("a value set in State is what the run uses, with no reducer call", async () => {
  const client = await debug("data calls");
  await client.stopped();
  await client.step("next");
  expect(await client.set(["State", "log"], "['a', \"b\",]")).toBe('["a", "b"]');
  expect(await client.set(["State", "count"], "log.length")).toBe("2");
  expect(await client.set(["State", "data", "user", "tags", "0"], "{n: null}")).toBe("{n: null}");
  expect((await client.event("invalidated")).body).toEqual({ areas: ["variables"], threadId: 1 });

  await expect(client.set(["State", "count"], "three")).rejects.toThrow("with text in quotes");
  await expect(client.set(["State", "nothing"], "1")).rejects.toThrow("no channel `nothing`");
  await expect(client.set(["Changes", "count"], "1")).rejects.toThrow("Only values under State");
  await client.step("stepBack");
  await expect(client.set(["State", "count"], "1")).rejects.toThrow("Restart Frame");

  expect(await client.step("continue")).toBe("terminated");
  expect(client.output("stdout")).toMatchInlineSnapshot(`
    "planning
    data {"log":["a","b","slow","fast"],"count":6,"data":{"user":{"name":"Ada","tags":[{"n":null}]},"odd key":1}}
    calls {"reducer":2}
    "
  `);
});

test("setting a part keeps the classes of the rest", async () => {
  const client = await debug("exotic");
  await client.stopped();
  await client.set(["State", "data", "said", "content"], '"bye"');
  await client.set(["State", "data", "sizes", '"s"', "1"], "3");
  await client.step("continue");
  expect(client.output("stdout")).toContain('["1970-01-01T00:00:00.000Z","1,3","bigint",true,"bye"]');
});

test("Restart Frame really runs later steps again, and the history follows the new branch", async () => {
  const client = await debug("loop");
  await client.stopped();
  await client.walk("next", "next", "next", "stepBack", "stepBack");
  expect(await client.restartFrame()).toMatchInlineSnapshot(`"restart: tick · loop, superstep 2"`);
  expect(client.output("important")).toMatchInlineSnapshot(`
    "The run is restored to the stop before superstep 2. The nodes and tools after this point will run again. What they did outside the graph is not undone.
    "
  `);
  expect(client.events("continued")).toEqual([{ threadId: 1, allThreadsContinued: false }]);
  expect(await client.view("Changes")).toBe("\ncount: 0 → 1\n");
  await client.set(["State", "count"], "4");
  expect(await client.walk("next", "stepBack", "stepBack", "next", "next")).toMatchInlineSnapshot(`
    "
    next            step: tick · loop, superstep 3
    stepBack        step: tick · loop, superstep 2
    stepBack        step: tick · loop, superstep 1
    next            step: tick · loop, superstep 2
    next            step: tick · loop, superstep 3
    "
  `);
  expect(await client.evaluate("count")).toBe("5");

  await client.step("reverseContinue");
  expect(await client.restartFrame()).toMatchInlineSnapshot(`"restart: tick · loop, superstep 1"`);
  await client.set(["State", "count"], "5");
  expect(await client.step("continue")).toBe("terminated");
  expect(client.output("stdout")).toMatchInlineSnapshot(`
    "tick 0
    tick 1
    tick 2
    tick 4
    tick 5
    loop {"log":[],"count":6}
    "
  `);
  expect(client.events("thread")).toHaveLength(2);
});

test("Restart Frame gets out of a failure, and takes a finished subgraph back with its parent", async () => {
  const client = await debug("nestedError", { stopOnEntry: false });
  await client.stopped();
  expect(await client.restartFrame()).toMatchInlineSnapshot(
    `"restart: two · inner, superstep 2 < sub · nested, superstep 1"`,
  );
  await client.set(["State", "word"], '"good"');
  expect(await client.walk("stepOut", "stepBack", "stepIn")).toMatchInlineSnapshot(`
    "
    stepOut         step: caller · nested, superstep 2
    stepBack        step: sub · nested, superstep 1
    stepIn          step: one · inner, superstep 1 < sub · nested, superstep 1
    "
  `);
  expect(await client.restartFrame()).toMatchInlineSnapshot(`"restart: sub · nested, superstep 1"`);
  await client.set(["State", "word"], '"new"');
  await client.step("stepIn");
  expect((await client.frames()).map(({ canRestart }) => canRestart)).toEqual([true, true]);
  await client.step("next");
  expect(await client.restartFrame(1)).toBe("restart: sub · nested, superstep 1");
  expect(await client.evaluate("word")).toBe('"new"');
  expect(await client.step("continue")).toBe("terminated");
  expect(client.output("stdout")).toBe('nestedError {"word":"new1212"}\n');
});

test("an interrupt is shown, but left to the application's own resume code", async () => {
  const client = await debug("approval innerApproval");
  await client.stopped();
  expect(await client.step("next")).toMatchInlineSnapshot(`"interrupt: ask · approval, superstep 1"`);
  expect(await client.view("Next", 2)).toMatchInlineSnapshot(`
    "
    ask: edge from START; asks {question: "Ship it?"}
      interrupt: {question: "Ship it?"}
    "
  `);
  await expect(client.evaluate("/answer yes")).rejects.toThrow("No interrupt is waiting");
  expect(await client.walk("next", "stepOut", "next", "next", "continue")).toMatchInlineSnapshot(`
    "
    next            entry: ask · approval, superstep 1
    stepOut         step: END · approval, after superstep 2
    next            entry: review · outer, superstep 1
    next            interrupt: ask · review, superstep 1 < review · outer, superstep 1
    continue        terminated
    "
  `);
  expect(client.output("stdout")).toContain("answers: own answer");
  expect(client.output("console")).toMatchInlineSnapshot(`
    "approval (r1, thread t) is interrupted: \`ask\` asks {question: "Ship it?"}
    outer (r3, thread u) is interrupted: \`review\` asks {question: "Ship it?"}
    "
  `);
});

test("a bare client answers an interrupt in the Debug Console, and is offered no other turn", async () => {
  const client = connect();
  await client.launch({ program: graphs, graph: "approval", input: {}, stopOnEntry: false });
  expect(await client.stopped()).toMatchInlineSnapshot(`
    {
      "allThreadsStopped": false,
      "description": "Paused on interrupt",
      "preserveFocusHint": false,
      "reason": "interrupt",
      "text": "{question: "Ship it?"}",
      "threadId": 1,
    }
  `);
  await client.printed("/answer");
  expect(await client.restartFrame()).toBe("restart: ask · approval, superstep 1");
  expect(await client.step("continue")).toBe("interrupt: ask · approval, superstep 1");
  await client.evaluate("/answer yes please");
  expect(await client.ended()).toBe(0);
  expect(client.output("stdout")).toContain("answers: yes please");
});

test("a client that opted in is asked for answers and further turns", async () => {
  const client = connect();
  await client.launch({ program: graphs, graph: "approval", input: {}, stopOnEntry: false, prompts: true });
  for (const value of ["first", "second"]) {
    const { body } = await client.event("superstep/interrupt");
    expect(body).toMatchObject({ node: "ask", payload: '{question: "Ship it?"}' });
    await client.request("superstep/answer", { threadId: body.threadId, value });
    await client.event("superstep/idle");
    await client.request("superstep/turn", value === "first" ? { input: { count: 2 } } : {});
  }
  expect(await client.ended()).toBe(0);
  expect(client.output("stdout")).toContain("answers: first,second");
});
