import { testFixes } from "../../rules/support/fixes";

const imports = (names: string): string => `import { ${names} } from "@langchain/langgraph";`;

/** Two parallel nodes write `key`, which `schema` declares. */
function parallel(schema: string, first: string, second: string): string {
  return `
    const graph = new StateGraph(${schema})
      .addNode("a", () => ({ key: ${first} }))
      .addNode("b", () => ({ key: ${second} }))
      .addEdge(START, "a")
      .addEdge(START, "b");
    console.log((await graph.compile().invoke({})).key);`;
}

/** One node follows another that has already written `log` and `total`. */
function after(node: string): string {
  return `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({
      log: Annotation<string[]>({ reducer: (a, b) => a.concat(b), default: () => [] }),
      total: Annotation<number>({ reducer: (a, b) => a + b, default: () => 0 }),
      note: Annotation<string>,
    });
    ${node}
    const graph = new StateGraph(State).addSequence({ first: () => ({ log: ["a"], total: 5 }), node });
    console.log(await graph.addEdge(START, "first").compile().invoke({}));`;
}

const ZOD = `import { z } from "zod";`;
const APPEND = "(old, update) => old.concat(update)";

const TYPED_APPEND = "(old: string[], update: string[]) => old.concat(update)";

testFixes("javascript", "missing-reducer", {
  "an Annotation": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    ${parallel(`Annotation.Root({ key: Annotation<string[]>⟦→({ reducer: ${APPEND}, default: () => [] })⟧ })`, '["a"]', '["b"]')}`,
    prints: '["a","b"]',
    kind: "safe",
  },
  "a number, under another name for Annotation": {
    program: `
    ${imports("Annotation as Field, START, StateGraph")}
    ${parallel("Field.Root({ key: Field<number>(⟦→{ reducer: (old, update) => old + update, default: () => 0 }⟧) })", "1", "2")}`,
    prints: "3",
  },
  "a string": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    ${parallel("Annotation.Root({ key: Annotation<string>⟦→({ reducer: (_old, update) => update })⟧ })", '"a"', '"b"')}`,
    prints: "b",
  },
  "legacy channels, typed by their writes": {
    program: `
    const { START, StateGraph } = require("@langchain/langgraph");
    ${parallel("{ channels: { key: ⟦null→{ reducer: (old, update) => ({ ...old, ...update }) }⟧ } }", "{ a: 1 }", "{ b: 2 }")}`,
    prints: '{"a":1,"b":2}',
  },
  "a StateSchema": {
    program: `
    ${imports("START, StateGraph, StateSchema⟦→, ReducedValue⟧")}
    ${ZOD}
    ${parallel(`new StateSchema({ key: ⟦→new ReducedValue(⟧z.array(z.string())⟦→.default(() => []), { reducer: ${APPEND} })⟧ })`, '["a"]', '["b"]')}`,
    prints: '["a","b"]',
    kind: "safe",
  },
  "a StateSchema with a default": {
    program: `
    ${imports("ReducedValue, START, StateGraph, StateSchema")}
    ${ZOD}
    ${parallel(`new StateSchema({ key: ⟦z.number().default(10)→new ReducedValue(z.number().default(() => 10), { reducer: (old, update) => old + update })⟧ })`, "1", "2")}`,
    prints: "13",
  },
  "a zod object": {
    program: `
    ${imports("START, StateGraph")}
    ${ZOD}⟦→
    import { withLangGraph } from "@langchain/langgraph/zod";⟧
    ${parallel(`z.object({ key: ⟦→withLangGraph(⟧z.array(z.string()).optional()⟦→, { reducer: { fn: (old: string[] | undefined, update: string[] | undefined): string[] | undefined => (old ?? []).concat(update ?? []) }, default: () => [] })⟧ })`, '["a"]', '["b"]')}`,
    prints: '["a","b"]',
    kind: "safe",
  },
  "a zod object beside the registry": {
    program: `
    ${imports("START, StateGraph")}
    import { registry } from "@langchain/langgraph/zod";
    ${ZOD}
    ${parallel(`z.object({ key: z.array(z.string())⟦.default(["x"])→.register(registry, { reducer: { fn: ${TYPED_APPEND} }, default: () => ["x"] })⟧ })`, '["a"]', '["b"]')}`,
    prints: '["x","a","b"]',
    kind: "safe",
  },
  "the whole state": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const graph = new StateGraph(Annotation.Root({ id: Annotation, x: Annotation, y: Annotation }))
      .addNode("a", (state) => ({ ⟦...state, →⟧x: 1 }))
      .addNode("b", (state) => {
    ⟦    state.y = 2;
    →⟧    return ⟦state→{ y: 2 }⟧;
      });
    console.log(await graph.addEdge(START, "a").addEdge(START, "b").compile().invoke({ id: 0 }));`,
    prints: '{"id":0,"x":1,"y":2}',
  },
});

testFixes("javascript", "goto-with-static-edge", {
  "a link of a chain, whose target then needs ends": {
    program: `
    ${imports("Annotation, Command, START, StateGraph")}
    const graph = new StateGraph(Annotation.Root({ n: Annotation, x: Annotation, y: Annotation }))
      .addNode("pick", ({ n }) => new Command({ goto: n ? "a" : "b" }), { ends: ["a"⟦→, "b"⟧] })
      .addNode({ a: () => ({ x: 1 }), b: () => ({ y: 1 }) })
      .addEdge(START, "pick") // The entry.⟦
      .addEdge("pick", "b")→⟧
      .compile();
    console.log(await graph.invoke({ n: 1 }));`,
    prints: '{"n":1,"x":1}',
    kind: "preferred",
  },
  "a statement that plain returns rely on, with single quotes": {
    program: `
    import { Annotation, Command, END, START, StateGraph } from '@langchain/langgraph'
    const builder = new StateGraph(Annotation.Root({ n: Annotation, sent: Annotation }))
    function screen({ n }) {
      if (n > 9) return new Command({ goto: END })
      if (n < 0) return ⟦→new Command({ update: ⟧{ n: 0 }⟦→, goto: 'send' })
      return new Command({ goto: 'send' })⟧
    }
    builder.addNode('screen', screen⟦→, { ends: [END, 'send'] }⟧)
    builder.addNode('send', () => ({ sent: true }))
    builder.addEdge(START, 'screen')⟦
    builder.addEdge('screen', 'send')→⟧
    console.log(await builder.compile().batch([{ n: 10 }, { n: -1 }, { n: 1 }]))`,
    prints: '[{"n":10},{"n":0,"sent":true},{"n":1,"sent":true}]',
  },
});

testFixes("javascript", "overwritten-list", {
  "where another node rebuilt the list": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({ log: Annotation<string[]>⟦→({ reducer: ${APPEND}, default: () => [] })⟧ });
    const steps = { a: () => ({ log: ["a"] }), b: () => ({ log: ["b"] }), c: (s) => ({ log: [⟦...s.log, →⟧"c"] }) };
    console.log(await new StateGraph(State).addSequence(steps).addEdge(START, "a").compile().invoke({}));`,
    prints: '{"log":["a","b","c"]}',
  },
});

testFixes("javascript", "duplicate-append", {
  "a spread on its own line": {
    program: after(`const node = (state) => ({
      log: [⟦
        ...(state.log ?? []),→⟧
        "b",
      ],
    });`),
    prints: '{"log":["a","b"],"total":5}',
    kind: "preferred",
  },
  concat: {
    program: after(`const node = ({ log }) => ({ log: ⟦log.concat("b")→["b"]⟧ });`),
    prints: '{"log":["a","b"],"total":5}',
    kind: "preferred",
  },
  "a sum": {
    program: after("const node = (state) => ({ total: ⟦state.total + →⟧2 });"),
    prints: '{"log":["a"],"total":7}',
    kind: "preferred",
  },
  "the old list alone": {
    program: after(`const node = (state) => ({ note: "n"⟦, log: state.log→⟧ });`),
    prints: '{"log":["a"],"total":5,"note":"n"}',
    kind: "preferred",
  },
  "a variable that is also used whole": {
    program: after(`function node(state) {
      const log = [...state.log, "b"];
      return { log⟦→: log.slice(state.log.length)⟧, note: log.join() };
    }`),
    prints: '{"log":["a","b"],"total":5,"note":"a,b"}',
    kind: "preferred",
  },
  "the state, pushed to and returned": {
    program: after(`function node(state) {⟦
      state.log.push("b");→⟧
      if (state.total > 1) state.note = "big";
      return ⟦state→{ log: ["b"], note: state.note }⟧;
    }`),
    prints: '{"log":["a","b"],"total":5,"note":"big"}',
  },
});

testFixes("javascript", "state-mutation", {
  "an addition": {
    program: after(`function node(state) {⟦
      state.total += 2;→⟧
      return { note: "n"⟦→, total: 2⟧ };
    }`),
    prints: '{"log":["a"],"total":7,"note":"n"}',
  },
});

testFixes("javascript", "message-reducer", {
  "through a namespace": {
    program: `
    import { HumanMessage, RemoveMessage } from "@langchain/core/messages";
    import * as lg from "@langchain/langgraph";
    const State = lg.Annotation.Root({ chat: lg.Annotation({ reducer: ⟦(a, b) => a.concat(b)→lg.messagesStateReducer⟧, default: () => [] }) });
    const graph = new lg.StateGraph(State).addNode("a", () => ({ chat: [new RemoveMessage({ id: "1" })] })).addEdge(lg.START, "a");
    console.log(await graph.compile().invoke({ chat: [new HumanMessage({ id: "1", content: "Hi" })] }));`,
    prints: '{"chat":[]}',
    kind: "preferred",
  },
  "a StateSchema, with one import on each line": {
    program: `
    import { HumanMessage, RemoveMessage } from "@langchain/core/messages";
    import {
      ReducedValue,
      StateGraph,
      StateSchema,⟦→
      MessagesValue,⟧
    } from "@langchain/langgraph";
    ${ZOD}
    const State = new StateSchema({ chat: ⟦new ReducedValue(z.array(z.any()), { reducer: (a, b) => a.concat(b) })→MessagesValue⟧ });
    const graph = new StateGraph(State).addNode("a", () => ({ chat: [new RemoveMessage({ id: "1" })] })).addEdge("__start__", "a");
    console.log(await graph.compile().invoke({ chat: [new HumanMessage({ id: "1", content: "Hi" })] }));`,
    prints: '{"chat":[]}',
    kind: "preferred",
  },
});

testFixes("javascript", "invalid-reducer", {
  "the result of push": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    ${parallel(`Annotation.Root({ key: Annotation({ value: ⟦(a, b) => a.push(...b)→${APPEND}⟧, default: () => [] }) })`, '["a"]', '["b"]')}`,
    prints: '["a","b"]',
  },
  "a default after withLangGraph": {
    program: `
    ${imports("START, StateGraph")}
    import { withLangGraph } from "@langchain/langgraph/zod";
    ${ZOD}
    ${parallel(`z.object({ key: withLangGraph(z.array(z.string())⟦, { reducer: { fn: (a, b) => a.concat(b) } }).default([])→, { reducer: { fn: ${TYPED_APPEND} }, default: () => [] })⟧ })`, '["a"]', '["b"]')}`,
    prints: '["a","b"]',
  },
});

/** A graph of `nodes` and `edges` over two numbers. */
function small(nodes: string, edges: string, names = ""): string {
  return `
    ${imports(`Annotation, START, StateGraph${names}`)}
    const graph = new StateGraph(Annotation.Root({ count: Annotation<number>, result: Annotation<number> }))
      ${nodes}
      .addEdge(START, "first")${edges}
      .compile();
    console.log(await graph.invoke({ count: 1 }));`;
}

const DONE = '{"count":1,"result":2}';
const IDLE = '.addNode("first", () => ({}))';
const FINISH = '.addNode("finish", () => ({ result: 2 }))';

testFixes("javascript", "ignored-default", {
  "options behind a cast": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({ n: Annotation<number>({ default: () => 3⟦→, reducer: (_old, update) => update⟧ } as any) });
    console.log(await new StateGraph(State).addNode("a", ({ n }) => ({ n: n + 1 })).addEdge(START, "a").compile().invoke({}));`,
    prints: '{"n":4}',
    kind: "preferred",
  },
  "a value that must become a function": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({ n: Annotation({ default: ⟦3→() => 3, reducer: (_old, update) => update⟧ }) });
    console.log(await new StateGraph(State).addNode("a", ({ n }) => ({ n: n + 1 })).addEdge(START, "a").compile().invoke({}));`,
    prints: '{"n":4}',
    kind: "preferred",
  },
});

testFixes("javascript", "unknown-key", {
  "a misspelt shorthand": {
    program: small('.addNode("first", () => { const reslt = 2; return { ⟦→result: ⟧reslt }; })', ""),
    prints: DONE,
  },
  "another case": {
    program: small('.addNode("first", () => ({ ⟦Result→result⟧: 2 }))', ""),
    prints: DONE,
    kind: "preferred",
  },
  "a new key in an Annotation": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({
      count: Annotation<number>⟦→,⟧ // So far.⟦→
      label: Annotation<string>⟧
    });
    console.log(await new StateGraph(State).addNode("a", () => ({ label: "x" })).addEdge(START, "a").compile().invoke({}));`,
    prints: '{"label":"x"}',
  },
  "a new key in zod": {
    program: `
    ${imports("START, StateGraph")}
    import * as z from "zod";
    const State = z.object({ count: z.number()⟦→, "top-tags": z.array(z.any()).optional()⟧ });
    console.log(await new StateGraph(State).addNode("a", () => ({ "top-tags": ["x"] })).addEdge(START, "a").compile().invoke({ count: 1 }));`,
    prints: '{"count":1,"top-tags":["x"]}',
  },
});

testFixes("javascript", "invalid-return", {
  "END beside a static edge": {
    program: small(
      `.addNode("first", ({ count }) => {
        if (count > 5) return ⟦END→new Command({ goto: END })⟧;
        return ⟦{}→new Command({ goto: "finish" })⟧;
      }⟦→, { ends: ["finish"] }⟧)${FINISH}`,
      '⟦.addEdge("first", "finish")→⟧',
      ", END⟦→, Command⟧",
    ),
    prints: DONE,
  },
  "a bare message": {
    program: `
    import { AIMessage } from "@langchain/core/messages";
    ${imports("MessagesAnnotation, START, StateGraph")}
    const graph = new StateGraph(MessagesAnnotation).addNode("a", () => ⟦→({ messages: [⟧new AIMessage("Hi")⟦→] })⟧).addEdge(START, "a");
    console.log((await graph.compile().invoke({})).messages[0].content);`,
    prints: "Hi",
    kind: "preferred",
  },
});

testFixes("javascript", "unknown-node", {
  "a misspelt edge": {
    program: small(IDLE + FINISH, '.addEdge("first", ⟦"finnish"→"finish"⟧)'),
    prints: DONE,
    kind: "safe",
  },
  "END as a string": {
    program: small(IDLE + FINISH, '.addEdge("first", "finish").addEdge("finish", ⟦"END"→END⟧)', "⟦→, END⟧"),
    prints: DONE,
    kind: "safe",
  },
  "a path map in a variable that has another use": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const routes = ["left"];
    const graph = new StateGraph(Annotation.Root({ n: Annotation<number> }))
      .addNode("left", () => ({})).addNode("right", () => ({ n: 2 }))
      .addConditionalEdges(START, ({ n }) => (n ? "left" : "right"), ⟦routes→[...routes, "right"]⟧);
    console.log(String([(await graph.compile().invoke({ n: 0 })).n, routes.length]));`,
    prints: "2,1",
    kind: "preferred",
  },
  "END missing from a path map": {
    program: small(
      IDLE + FINISH,
      '.addConditionalEdges("first", ({ count }) => (count ? "go" : END), { go: "finish"⟦→, [END]: END⟧ })',
      ", END",
    ),
    prints: DONE,
    kind: "preferred",
  },
});

testFixes("javascript", "missing-ends", {
  "a node that an object adds": {
    program: small(
      `.addNode({ ⟦first: () => new Command({ goto: "finish" }), →⟧finish: () => ({ result: 2 }) })⟦→
      .addNode("first", () => new Command({ goto: "finish" }), { ends: ["finish"] })⟧`,
      "",
      ", Command",
    ),
    prints: DONE,
    kind: "safe",
  },
  "beside other options": {
    program: small(
      `.addNode("first", () => new Command({ goto: "finish" }), { metadata: {}⟦→, ends: ["finish"]⟧ })${FINISH}`,
      "",
      ", Command",
    ),
    prints: DONE,
    kind: "safe",
  },
});

testFixes("javascript", "unreachable-node", {
  "the target of a Send": {
    program: small(
      IDLE + FINISH,
      '.addConditionalEdges("first", () => new Send("finish", {}), [⟦→"finish"⟧])',
      ", Send",
    ),
    prints: DONE,
    kind: "safe",
  },
});

testFixes("javascript", "uneven-join", {
  "a shortcut": {
    program: small(
      `${IDLE}.addNode("slow", () => ({})).addNode("join", ({ count }) => ({ count: count + 1 })⟦→, { defer: true }⟧)`,
      '.addEdge("first", "slow").addEdge("first", "join").addEdge("slow", "join")',
    ),
    prints: '{"count":2}',
    kind: "preferred",
  },
});

testFixes("javascript", "stalled-join", {
  "two exclusive sources": {
    program: small(
      `${IDLE}${FINISH}.addNode({ a: () => ({}), b: () => ({}) })`,
      `.addConditionalEdges("first", ({ count }) => (count ? "a" : "b"))
      .addEdge(⟦["a", "b"]→"a", "finish")
      .addEdge("b"⟧, "finish")`,
    ),
    prints: DONE,
  },
});

testFixes("javascript", "name-clash", {
  "every use of the name": {
    program: small(
      `${IDLE}.addNode("result⟦→Node⟧", () => ({ result: 2 }))`,
      '.addConditionalEdges("first", () => "result⟦→Node⟧", ["result⟦→Node⟧"]).addEdge("result⟦→Node⟧", END)',
      ", END",
    ),
    prints: DONE,
  },
});

testFixes("javascript", "needless-command", {
  "the body of an arrow": {
    program: small(
      '.addNode("first", () => ⟦new Command({ update: { result: 2 } })→({ result: 2 })⟧)',
      "",
      ", Command",
    ),
    prints: DONE,
  },
});

const ROUTED = `
    ${imports("Command, MessagesAnnotation, START, StateGraph")}
    const a = (s) => new Command({ goto: s.messages.length > 0 ? "b" : "c" });
    const b = () => void console.log("b");
    const c = () => void console.log("c");
    const g = new StateGraph(MessagesAnnotation)`;

testFixes("javascript", "goto-with-static-edge", {
  "an edge of a sequence": {
    program: `${ROUTED};
    g.addSequence([["a", a, { ends: ["b", "c"] }]⟦, →]).addSequence([⟧["b", b], ["c", c]]);
    await g.addEdge(START, "a").compile().invoke({});`,
    prints: "c",
  },
  "an edge that a loop makes": {
    program: `${ROUTED}.addNode("a", a⟦→, { ends: ["c", "b"] }⟧).addNode({ b, c });
    for (const [from, to] of [[START, "a"], ["a", "b"], ["b", "c"]]) ⟦→if (from !== "a") ⟧g.addEdge(from, to);
    await g.compile().invoke({});`,
    prints: "c",
  },
});

testFixes("javascript", "unknown-node", {
  "a name in an enum": {
    program: `
    ${imports("MessagesAnnotation, START, StateGraph")}
    enum Names { First = ⟦"gret"→"greet"⟧ }
    await new StateGraph(MessagesAnnotation).addNode("greet", () => void console.log("hi")).addEdge(START, Names.First).compile().invoke({});`,
    prints: "hi",
  },
  "a word for END": {
    program: `
    ${imports("END, MessagesAnnotation, START, StateGraph")}
    await new StateGraph(MessagesAnnotation).addNode("a", () => void console.log("a")).addEdge(START, "a").addEdge("a", ⟦"FINISH"→END⟧).compile().invoke({});`,
    prints: "a",
  },
});

testFixes("javascript", "state-mutation", {
  "a change under a condition": {
    program: `
    ${imports("Annotation, START, StateGraph")}
    const State = Annotation.Root({ total: Annotation<number>, note: Annotation<string> });
    function node(state) {
      ⟦→const changes: Partial<typeof state> = {};
      ⟧if (state.total > 1) ⟦state→changes⟧.note = "high";
      return { ⟦→...changes, ⟧total: 0 };
    }
    console.log(await new StateGraph(State).addNode("a", node).addEdge(START, "a").compile().invoke({ total: 2 }));`,
    prints: '{"total":0,"note":"high"}',
  },
});
