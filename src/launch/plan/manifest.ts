import path from "node:path";
import * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import type { Variables } from "./command";
import { errors } from "../errors";
import { findUp, readJsonFile } from "../files";
import { variables } from "../options";

const schema = z.object(
  {
    graphs: z.record(
      z.string(),
      z.union([z.string(), z.object({ path: z.string() })], 'a text like "./src/agent.ts:graph"'),
      "an object of ids and paths",
    ),
    env: z.optional(z.union([z.string(), variables], "a path, or an object of names and values")),
    dependencies: z.catch(z.array(z.string()), []),
  },
  "an object",
);

/** A langgraph.json. */
export interface Manifest {
  file: string;
  /** By id. `source` is a path as written there, or a Python module's dotted name. */
  graphs: Map<string, { source: string; exported: string }>;
  /** Package names, and folders relative to the file. */
  dependencies: string[];
  /** The variables, or the absolute path of their file. */
  env: Variables | string;
}

/** The langgraph.json in `folder`, or the nearest above it. */
export function findManifest(folder: string): Manifest | undefined {
  const file = findUp(folder, "langgraph.json");
  if (!file) return undefined;
  const { data, error } = schema.safeParse(readJsonFile("graph", file));
  if (!data) {
    const issue = error.issues[0]!;
    throw errors.unreadable("graph", file, `${toDotPath(issue.path) || "it"} must be ${issue.message}`);
  }
  const { graphs, env = {}, dependencies } = data;
  return {
    file,
    dependencies,
    graphs: new Map(Object.entries(graphs).map(([id, at]) => [id, splitEntry(typeof at === "string" ? at : at.path)])),
    env: typeof env === "string" ? path.resolve(path.dirname(file), env) : env,
  };
}

function splitEntry(entry: string): { source: string; exported: string } {
  // The colon of a drive letter is followed by a separator.
  const [, source = entry, exported = "default"] = /^(.*):([^:/\\]+)$/.exec(entry.trim()) ?? [];
  return { source, exported };
}
