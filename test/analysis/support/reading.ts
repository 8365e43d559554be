// Reads graphs from sources held in memory, and prints them in a short notation.
import type { Host } from "../../../src/analysis/model/host";
import type { Behaviour, Condition, Graph, Outcome } from "../../../src/analysis/model/graph";
import { GraphReader } from "../../../src/analysis/workspace/reader";

export const IMPORTS = `import { Annotation, Command, END, MessagesAnnotation, Overwrite, ReducedValue, START, Send, StateGraph, StateSchema, addMessages, interrupt } from "@langchain/langgraph";\n`;

export const STATE = `const State = Annotation.Root({
  text: Annotation<string>, count: Annotation<number>, items: Annotation<string[]>,
});\n`;

/** File names are relative to `/project`. */
export function memoryHost(files: Record<string, string>): Host {
  const textOf = (file: string) => files[file.replace("/project/", "")];
  return {
    readFile: textOf,
    isFile: (file) => textOf(file) !== undefined,
    list(folder) {
      const inside = Object.keys(files).filter((name) => `/project/${name}`.startsWith(`${folder}/`));
      return [...new Set(inside.map((name) => `/project/${name}`.slice(folder.length + 1).split("/")[0]!))];
    },
  };
}

/** The graphs of the first file. */
export function graphsOf(files: Record<string, string> | string): Promise<Graph[]> {
  const all = typeof files === "string" ? { "main.ts": files } : files;
  return new GraphReader(memoryHost(all)).graphsIn(`/project/${Object.keys(all)[0]}`);
}

export async function graphOf(files: Record<string, string> | string): Promise<Graph> {
  const graphs = await graphsOf(files);
  if (graphs.length !== 1) throw new Error(`Expected one graph, and found ${graphs.length}.`);
  return graphs[0]!;
}

/** A test of the state is spelt out, and any other is `?`. */
function printConditions(when: Condition[]): string {
  const printed = when.map(({ subject, keys, holds, equals, below, atMost }) => {
    const comparison = Object.entries({ "=": equals, "<": below, "<=": atMost }).find(
      ([, value]) => value !== undefined,
    );
    return keys?.length
      ? `${holds ? "" : "!"}${subject.replaceAll("state.", "")}${comparison?.map(String).join("") ?? ""}`
      : "?";
  });
  return when.length > 0 ? `[${[...new Set(printed)].join(" ")}]` : "";
}

/** `key:origin` for a write, `>node` for a target (`*` Send, `**` many), `…` and `>…` for what is unknown. */
function printOutcome({ when, writes, targets, invalid, unknownWrites, unknownTargets, assumed }: Outcome): string {
  const parts = [
    printConditions(when.filter(({ keys }) => keys)),
    ...writes.map(
      ({ key, origin, when }) => `${key.text}${origin === "fresh" ? "" : `:${origin}`}${printConditions(when)}`,
    ),
    unknownWrites && "…",
    ...targets.map(({ node, send, when, parent }) => {
      const mark = send ? (send.many ? "**" : "*") : "";
      return `${assumed ? "~" : ">"}${parent ? "^" : ""}${node.text}${mark}${printConditions(when)}`;
    }),
    unknownTargets && ">…",
    invalid && `invalid:${invalid.kind}`,
  ];
  return parts.filter(Boolean).join(" ") || "-";
}

export function printOutcomes({ outcomes }: Behaviour): string {
  return [...new Set(outcomes.map(printOutcome))].sort().join(" | ");
}

/** Nodes, then edges. `+nodes` and `+edges` say that there may be more. */
export function printShape({ nodes, edges, complete }: Graph): string {
  return [
    ...nodes.map(({ name, when }) => name.text + printConditions(when)),
    ...edges.map(
      ({ from, to, when }) => `${from.map(({ text }) => text).join("+")}>${to.text}${printConditions(when)}`,
    ),
    ...(complete.nodes ? [] : ["+nodes"]),
    ...(complete.edges ? [] : ["+edges"]),
  ]
    .join(" ")
    .replaceAll(/__(start|end)__/g, (name) => name.slice(2, -2).toUpperCase());
}

export function printChannels({ channels, complete }: Graph): string {
  const printed = channels.map(({ name, reducer }) => {
    const faults = reducer.faults.map(({ kind }) => `!${kind}`).join("");
    return `${name.text}${reducer.kind === "none" ? "" : `:${reducer.kind}`}${faults}`;
  });
  return [...printed, ...(complete.channels ? [] : ["…"])].join(" ");
}
