// Prints a sketch as a program. The checker sees `coin` and `items` undefined; a run gets them from the prelude.
import type { Language } from "../../../../src/analysis/model/graph";
import type { Destination, Node, Sketch } from "./graphs";

export interface Dialect {
  header: string;
  footer: string;
  /** Answers each toss from `answers`, or with false, and prints its name. */
  prelude(answers: Record<string, boolean>): string;
  flag: string;
  notFlag: string;
  either(test: string, heads: string, tails: string): string;
  send(node: string): string;
  sends(node: string): string;
  update(writes: boolean): string;
  command(update: string, goto: string, parent: boolean): string;
  fn(body: string): string;
  subgraph(fn: string): string;
  node(name: string, action: string, defer: boolean, ends: string[]): string;
  edge(from: string, to: string): string;
  router(from: string, fn: string, pathMap?: string): string;
  underIf(test: string, statement: string): string;
}

const javascript: Dialect = {
  header: `import { Annotation, Command, END, Send, START, StateGraph } from "@langchain/langgraph";
const Output = Annotation.Root({ plain: Annotation() });
const State = Annotation.Root({ plain: Annotation(), flag: Annotation() });
const builder = new StateGraph(State);`,
  footer: `await builder.compile().invoke({ flag: coin("flag") }, { recursionLimit: 100 });`,
  prelude: (answers) => `
    const tosses = {}, items = () => [1, 2, 3];
    function coin(site) {
      const toss = site + "#" + (tosses[site] = (tosses[site] ?? 0) + 1);
      console.log(toss);
      return ${JSON.stringify(answers)}[toss] ?? false;
    }`,
  flag: "state.flag",
  notFlag: "!state.flag",
  either: (test, heads, tails) => `(${test} ? ${heads} : ${tails})`,
  send: (node) => `new Send(${node}, { flag: true })`,
  sends: (node) => `...items().map((flag) => new Send(${node}, { flag }))`,
  update: (writes) => (writes ? "{ plain: 1 }" : "{}"),
  command: (update, goto, parent) =>
    `new Command({ update: ${update}, goto: ${goto}${parent ? ", graph: Command.PARENT" : ""} })`,
  fn: (body) => `(state) => (${body})`,
  subgraph: (fn) =>
    `new StateGraph({ stateSchema: State, output: Output }).addNode("inner", ${fn}).addEdge(START, "inner").compile()`,
  node: (name, action, defer, ends) =>
    `builder.addNode(${name}, ${action}, { defer: ${defer}, ends: [${ends.join(", ")}] });`,
  edge: (from, to) => `builder.addEdge(${from}, ${to});`,
  router: (from, fn, pathMap) => `builder.addConditionalEdges(${from}, ${fn}${pathMap ? `, ${pathMap}` : ""});`,
  underIf: (test, statement) => `if (${test}) ${statement}`,
};

const python: Dialect = {
  header: `from typing import TypedDict
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send
class Output(TypedDict):
    plain: int
class State(Output):
    flag: bool
builder = StateGraph(State)`,
  footer: `builder.compile().invoke({"flag": coin("flag")}, {"max_concurrency": 1})`,
  prelude: (answers) => `
import collections, json
tosses, items = collections.Counter(), lambda: [1, 2, 3]
def coin(site):
    tosses[site] += 1
    toss = f"{site}#{tosses[site]}"
    print(toss)
    return json.loads('${JSON.stringify(answers)}').get(toss, False)`,
  flag: 'state["flag"]',
  notFlag: 'not state["flag"]',
  either: (test, heads, tails) => `(${heads} if ${test} else ${tails})`,
  send: (node) => `Send(${node}, {"flag": True})`,
  sends: (node) => `*[Send(${node}, {"flag": flag}) for flag in items()]`,
  update: (writes) => (writes ? '{"plain": 1}' : "{}"),
  command: (update, goto, parent) => `Command(update=${update}, goto=${goto}${parent ? ", graph=Command.PARENT" : ""})`,
  fn: (body) => `lambda state: ${body}`,
  subgraph: (fn) =>
    `StateGraph(State, output_schema=Output).add_node("inner", ${fn}).add_edge(START, "inner").compile()`,
  node: (name, action, defer) => `builder.add_node(${name}, ${action}, defer=${defer ? "True" : "False"})`,
  edge: (from, to) => `builder.add_edge(${from}, ${to})`,
  router: (from, fn, pathMap) => `builder.add_conditional_edges(${from}, ${fn}${pathMap ? `, ${pathMap}` : ""})`,
  underIf: (test, statement) => `if ${test}: ${statement}`,
};

export const DIALECTS: Record<Language, Dialect> = { javascript, python };

export function print({ nodes, joins }: Sketch, dialect: Dialect): string {
  const name = (node: number): string => (node === 0 ? "START" : `"n${node}"`);
  const list = (destinations: Destination[]): string => {
    const items = destinations.map(({ kind, node }) => (kind === "node" ? name(node) : dialect[kind](name(node))));
    return items.length === 0
      ? "END"
      : items.length === 1 && destinations[0]!.kind !== "sends"
        ? items[0]!
        : `[${items.join(", ")}]`;
  };
  const named = (arms: Destination[][]): string[] => [...new Set(arms.flat().map(({ node }) => name(node)))];

  const action = ({ form, writes, goto }: Node, i: number): string => {
    const [heads, tails] = goto.map((destinations, side) => {
      const update = dialect.update(writes === "always" || (writes === "on heads" && side === 0));
      return destinations.length > 0 ? dialect.command(update, list(destinations), form !== "function") : update;
    }) as [string, string];
    const fn = dialect.fn(heads === tails ? heads : dialect.either(`coin("node ${i}")`, heads, tails));
    return form === "function" ? fn : dialect.subgraph(fn);
  };
  const wiring = ({ edges, router }: Node, i: number): string[] => [
    ...edges.map(({ to, underIf }) => {
      const edge = dialect.edge(name(i), name(to));
      return underIf ? dialect.underIf(`coin("edge ${i} ${to}")`, edge) : edge;
    }),
    ...(router ? [router] : []).map(({ test, arms, loopsTo, pathMap }) => {
      const condition = { coin: `coin("router ${i}")`, flag: dialect.flag, "not flag": dialect.notFlag }[test];
      const forward = dialect.either(condition, list(arms[0]), list(arms[1]));
      const body = loopsTo ? dialect.either(`coin("loop ${i}")`, name(loopsTo), forward) : forward;
      const map = [...new Set([...named(arms), ...(loopsTo ? [name(loopsTo)] : []), "END"])];
      return dialect.router(name(i), dialect.fn(body), pathMap ? `[${map.join(", ")}]` : undefined);
    }),
  ];
  return [
    dialect.header,
    ...nodes.slice(1).map((node, i) => dialect.node(name(i + 1), action(node, i + 1), node.defer, named(node.goto))),
    ...nodes.flatMap(wiring),
    ...joins.map(({ from, to }) => dialect.edge(`[${from.map(name).join(", ")}]`, name(to))),
    dialect.footer,
  ].join("\n");
}
