// Random programs in which several nodes write one key, with the value that the key is meant to end with.
import fc from "fast-check";
import type { Language } from "../../../../../src/analysis/model/graph";
import { withImports } from "../../support/check";

const TYPES = ["list", "optional list", "set", "object"] as const;
const WRITES = ["new", "old plus new", "filter", "clear"] as const;
const FAULTS = ["none", "no entry", "no checkpointer", "misspelt key", "misspelt edge"] as const;

type Type = (typeof TYPES)[number];
type Write = (typeof WRITES)[number];

export interface Sketch {
  type: Type;
  /** The nodes of each superstep. Those of the first run in parallel, so the key needs a reducer. */
  steps: Write[][];
  /** The one node of a second graph, which shares the schema and works today. */
  bystander?: Write;
  fault: (typeof FAULTS)[number];
}

export function sketches(seed: number, count: number): Sketch[] {
  const write = fc.constantFrom(...WRITES);
  const parallel = fc.array(fc.constantFrom<Write>("new", "new", "old plus new"), { minLength: 2, maxLength: 3 });
  const sketch = fc.record({
    type: fc.constantFrom(...TYPES),
    steps: fc
      .tuple(parallel, fc.array(write, { maxLength: 2 }))
      .map(([first, rest]) => [first, ...rest.map((one) => [one])]),
    bystander: fc.option(write, { nil: undefined, freq: 2 }),
    fault: fc.constantFrom(...FAULTS),
  });
  return fc.sample(sketch, { seed, numRuns: count, unbiased: true });
}

/** Python stores an `Overwrite` as it is in a key that starts with no value, so no fix may add one there. */
export function isRepairable({ type, steps, bystander }: Sketch, language: Language): boolean {
  const replaces = steps.flat().some((write) => write === "filter" || write === "clear");
  const needsOverwrite = replaces || (bystander !== undefined && bystander !== "old plus new");
  return !(language === "python" && type === "optional list" && needsOverwrite);
}

/** Every input holds `seed`, and a filter drops that item. */
function after(items: string[], write: Write, name: string): string[] {
  return write === "clear" ? [] : write === "filter" ? items.filter((item) => item !== "seed") : [...items, name];
}

/** What the program prints once it is repaired: each graph's items, sorted. */
export function intendedOutput({ steps, bystander }: Sketch): string {
  const main = steps.reduce(
    (items, step, i) => step.reduce((all, write, j) => after(all, write, `n${i}${j}`), items),
    ["seed"],
  );
  const other = bystander && [after(bystander === "new" ? [] : ["seed"], bystander, "other")];
  return [...(other ?? []), main].map((items) => `items ${items.sort().join()}.`).join("\n");
}

const JAVASCRIPT_LIST = {
  new: '["NAME"]',
  "old plus new": '[...s.items, "NAME"]',
  filter: 's.items.filter((i) => i !== "seed")',
  clear: "[]",
};
const PYTHON_LIST = {
  new: '["NAME"]',
  "old plus new": 's["items"] + ["NAME"]',
  filter: '[i for i in s["items"] if i != "seed"]',
  clear: "[]",
};

/** The declared type, then each way to write the key, for the item `NAME`. */
const VALUES: Record<Language, Record<Type, Record<Write | "declared", string>>> = {
  javascript: {
    list: { declared: "string[]", ...JAVASCRIPT_LIST },
    "optional list": { declared: "string[] | undefined", ...JAVASCRIPT_LIST },
    set: {
      declared: "Set<string>",
      new: 'new Set(["NAME"])',
      "old plus new": 'new Set([...s.items, "NAME"])',
      filter: `new Set([...s.items].filter((i) => i !== "seed"))`,
      clear: "new Set()",
    },
    object: {
      declared: "Record<string, number>",
      new: "{ NAME: 1 }",
      "old plus new": "{ ...s.items, NAME: 1 }",
      filter: 'Object.fromEntries(Object.entries(s.items).filter(([i]) => i !== "seed"))',
      clear: "{}",
    },
  },
  python: {
    list: { declared: "list[str]", ...PYTHON_LIST },
    "optional list": { declared: "Optional[list[str]]", ...PYTHON_LIST },
    set: {
      declared: "set[str]",
      new: '{"NAME"}',
      "old plus new": 's["items"] | {"NAME"}',
      filter: 's["items"] - {"seed"}',
      clear: "set()",
    },
    object: {
      declared: "dict[str, int]",
      new: '{"NAME": 1}',
      "old plus new": '{**s["items"], "NAME": 1}',
      filter: '{i: n for i, n in s["items"].items() if i != "seed"}',
      clear: "{}",
    },
  },
};

const DIALECTS = {
  javascript: {
    header: (
      type: string,
    ) => `const State = Annotation.Root({ items: Annotation<${type}>, summary: Annotation<string> });
const show = ({ items }) => console.log(\`items \${(items[Symbol.iterator] ? [...items] : Object.keys(items)).sort().join()}.\`);`,
    builder: (name: string) => `const ${name} = new StateGraph(State);`,
    node: (name: string, key: string, value: string) => `addNode("${name}", (s) => ({ ${key}: ${value} }));`,
    edge: (from: string, to: string) => `addEdge(${from}, "${to}");`,
    pause: '{ interruptBefore: ["finish"] }',
    run: (name: string, options: string, seed: string) =>
      `show(await ${name}.compile(${options}).invoke({ items: ${seed} }));`,
  },
  python: {
    header: (type: string) => `class State(TypedDict):
    items: ${type}
    summary: str
def show(result):
    print("items " + ",".join(sorted(result["items"])) + ".")`,
    builder: (name: string) => `${name} = StateGraph(State)`,
    node: (name: string, key: string, value: string) => `add_node("${name}", lambda s: {"${key}": ${value}})`,
    edge: (from: string, to: string) => `add_edge(${from}, "${to}")`,
    pause: 'interrupt_before=["finish"]',
    run: (name: string, options: string, seed: string) =>
      `show(${name}.compile(${options}).invoke({"items": ${seed}}))`,
  },
};

export function print({ type, steps, bystander, fault }: Sketch, language: Language): string {
  const { header, builder, node, edge, pause, run } = DIALECTS[language];
  const values = VALUES[language][type];
  const writer = (name: string, write: Write) => node(name, "items", values[write].replace("NAME", name));
  const seed = values.new.replace("NAME", "seed");
  const layers = [["open"], ...steps.map((step, i) => step.map((_write, j) => `n${i}${j}`)), ["finish"]];
  const misspelt = (name: string) => (fault === "misspelt edge" && name === "finish" ? "finnish" : name);
  const calls = [
    node("open", fault === "misspelt key" ? "sumary" : "summary", '"started"'),
    ...steps.flatMap((step, i) => step.map((write, j) => writer(`n${i}${j}`, write))),
    node("finish", "summary", '"done"'),
    ...(fault === "no entry" ? [] : [edge("START", "open")]),
    ...layers
      .slice(1)
      .flatMap((layer, i) => layers[i]!.flatMap((from) => layer.map((to) => edge(`"${from}"`, misspelt(to))))),
  ];
  const other = bystander && [
    builder("second"),
    `second.${writer("other", bystander)}`,
    `second.${edge("START", "other")}`,
    run("second", "", seed),
  ];
  const lines = [
    header(values.declared),
    ...(other ?? []),
    builder("first"),
    ...calls.map((call) => `first.${call}`),
    run("first", fault === "no checkpointer" ? pause : "", seed),
  ];
  return withImports(language, lines.join("\n"));
}
