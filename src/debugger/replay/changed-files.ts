// A running program keeps the code that it started with.
import fs from "node:fs";
import type { Recording } from "../../recording";
import type { GraphShape } from "../../runtime/protocol";

function filesOf({ nodes, routers, channels }: GraphShape): (string | undefined)[] {
  return [
    ...nodes.flatMap(({ source, subgraph }) => [source?.file, ...(subgraph ? filesOf(subgraph) : [])]),
    ...routers.map(({ source }) => source?.file),
    ...channels.map(({ reducer }) => reducer?.source?.file),
  ];
}

/** The files of the graphs' functions and tools, and those among `others`, that were written after `time`. */
export function filesChangedSince(time: number, { runs, calls }: Recording, others: Iterable<string>): string[] {
  const graphs = [...new Set(runs.map(({ graph }) => graph))];
  const files = new Set([...graphs.flatMap(filesOf), ...calls.map(({ source }) => source?.file), ...others]);
  return [...files].filter((file): file is string => !!file && fs.existsSync(file) && fs.statSync(file).mtimeMs > time);
}
