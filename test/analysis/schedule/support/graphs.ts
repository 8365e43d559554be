// Random graphs, described without any language. Only `plain` has no reducer.
import fc from "fast-check";

export type Destination = { kind: "node" | "send" | "sends"; node: number };

/** A decision that the checker cannot know: a new one at each call, or a state key that no node changes. */
export type Test = "coin" | "flag" | "not flag";

export interface Node {
  form: "function" | "subgraph" | "subgraph that leaves";
  writes: "never" | "always" | "on heads";
  defer: boolean;
  /** Where it goes on heads and on tails. No destination is no goto. */
  goto: [Destination[], Destination[]];
  edges: { to: number; underIf: boolean }[];
  router?: { test: Test; arms: [Destination[], Destination[]]; loopsTo?: number; pathMap: boolean };
}

/** Node 0 is START. */
export interface Sketch {
  nodes: Node[];
  joins: { from: number[]; to: number }[];
}

export function sketches(seed: number, count: number): Sketch[] {
  const dice = fc.array(fc.nat(9999), { minLength: 400, maxLength: 400 });
  return fc.sample(dice, { seed, numRuns: count, unbiased: true }).map(sketch);
}

function sketch(dice: number[]): Sketch {
  const below = (limit: number): number => dice.pop()! % limit;
  const chance = (percent: number): boolean => below(100) < percent;
  const oneOf = <T>(...options: T[]): T => options[below(options.length)]!;
  const size = 4 + below(5);
  const nodes = Array.from({ length: size }, (_, i): Node => ({
    form: i > 0 && chance(12) ? oneOf("subgraph", "subgraph that leaves") : "function",
    writes: i > 0 && chance(45) ? oneOf("always", "always", "on heads") : "never",
    defer: i > 0 && chance(15),
    goto: [[], []],
    edges: [],
  }));
  const joins: Sketch["joins"] = [];

  const connect = (to: number): void => {
    const from = below(to);
    const source = nodes[from]!;
    // Every list has three items when it runs, which the checker assumes only of a node's one list.
    const hasList = [...source.goto, ...(source.router?.arms ?? [])].flat().some(({ kind }) => kind === "sends");
    const destination: Destination = {
      kind: chance(80) ? "node" : oneOf("send", hasList ? "send" : "sends"),
      node: to,
    };
    const kind = oneOf("edge", "router", "router", "goto", "join");
    if (kind === "join" && to > 2) {
      const sources = [...new Set([below(to - 1), below(to - 1), below(to - 1)].slice(below(2)))];
      joins.push({ from: sources.map((source) => source + 1), to });
    } else if (kind === "goto" && from > 0 && source.form !== "subgraph") {
      source.goto[below(2)]!.push(destination);
    } else if (kind === "router") {
      const loopsTo = from > 0 && chance(20) ? 1 + below(from) : undefined;
      source.router ??= { test: oneOf("coin", "flag", "not flag"), arms: [[], []], loopsTo, pathMap: chance(70) };
      source.router.arms[below(2)]!.push(destination);
    } else {
      source.edges.push({ to, underIf: source.edges.length > 0 && chance(25) });
      // LangGraph.js refuses a node that nothing names.
      if (source.edges.at(-1)!.underIf) connect(to);
    }
  };
  for (let to = 1; to < size; to++) connect(to);
  for (let extra = below(3); extra > 0; extra--) connect(1 + below(size - 1));
  return { nodes, joins };
}

export function hasCycle({ nodes }: Sketch): boolean {
  return nodes.some(({ router }) => router?.loopsTo !== undefined);
}
