// What a task's return value and writes say beyond its updates.
import type { ProbeEvent } from "../../protocol";
import { field, fields } from "../values/reflect";
import { BRANCH, END, SENDS, START, type Pregel, type Task } from "./internals";
import { subgraphOf } from "./shape";

export type Destination = NonNullable<Extract<ProbeEvent, { type: "task" }>["goto"]>[number];

const isCommand = (value: unknown) => field(value, "lg_name") === "Command";
const listOf = (value: unknown) => (Array.isArray(value) ? fields(value).map(([, item]) => item) : [value]);

/** A Command's update, which may be an object or a list of pairs. */
export function updateOf(command: unknown): [string, unknown][] {
  const update = field(command, "update");
  return Array.isArray(update) ? (update as [string, unknown][]) : fields(update);
}

/** The keys of a returned update that no schema declares. `parent` is the graph that invoked this one. */
export function droppedKeys(
  pregel: Pregel,
  task: Task,
  returned: unknown,
  parent: Pregel | undefined,
): [string, unknown][] {
  const declared = pregel.builder?.channels;
  if (!declared || "__root__" in declared) return [];
  // A subgraph is handed its parent's whole state, and hands back its own: their other keys are meant to fall away.
  const neighbour = task.name === START ? parent : subgraphOf(pregel, task.name);
  const isDeclared = (key: string) => Object.hasOwn(declared, key) || Object.hasOwn(neighbour?.channels ?? {}, key);
  return listOf(returned)
    .flatMap((item) => {
      if (!isCommand(item)) return fields(item);
      return field(item, "graph") === "__parent__" ? [] : updateOf(item);
    })
    .filter(([key, value]) => value !== undefined && !isDeclared(key) && !/^(lc_|__)/.test(key));
}

/** Where the task's Commands and routers sent the run. `returned` is undefined if its writes came from a cache. */
export function destinations({ builder }: Pregel, task: Task, returned: unknown, leavesGraph: boolean): Destination[] {
  const result: Destination[] = [];
  const gotos = listOf(returned)
    .filter(isCommand)
    .flatMap((command) => listOf(field(command, "goto")));
  for (const target of gotos) {
    const parent = leavesGraph || undefined;
    if (typeof target === "string") result.push({ node: target, by: "goto", parent });
    else if (leavesGraph && target) result.push({ node: String(field(target, "node")), by: "send", parent });
  }
  const hasRouter = builder?.branches[task.name] !== undefined;
  for (const [channel, value] of task.writes) {
    if (channel === SENDS) result.push({ node: String(field(value, "node")), by: "send" });
    // A static edge writes null, and a goto or a route the name of its source.
    if (!channel.startsWith(BRANCH) || value === null) continue;
    const node = channel.slice(BRANCH.length);
    const goto = gotos.indexOf(node);
    if (goto >= 0) gotos.splice(goto, 1);
    else result.push({ node, by: hasRouter ? "route" : "goto" });
  }
  // A route to END writes nothing.
  const isUnrouted = hasRouter && !leavesGraph && result.every(({ by }) => by === "goto");
  return isUnrouted ? [...result, { node: END, by: "route" }] : result;
}
