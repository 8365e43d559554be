// Lists the threads that a checkpointer has stored, and turns one into a recording. docs/threads.md describes it.
import type { Recording } from "../../recording";
import type { LaunchOptions } from "../options";
import { listQuery, readDatabase, type ReadHost, threadQuery } from "./database";
import { storedErrors } from "./errors";
import { recordThread } from "./record";
import { parseSource } from "./source";
import { summaryOf, type ThreadSummary } from "./status";

export type { ThreadSummary };

export interface ThreadList {
  /** Newest first. */
  threads: ThreadSummary[];
  hasMore: boolean;
}

/** The threads of `options.checkpoints` whose ids contain `search`. Throws a `LaunchError`. */
export async function listThreads(
  options: LaunchOptions,
  { limit, search }: { limit: number; search?: string },
  host: ReadHost,
): Promise<ThreadList> {
  const source = parseSource(options.checkpoints!, options.cwd);
  if (source.kind === "server") throw storedErrors.unknownSource(source.label);
  const stored = await readDatabase(source, "list", listQuery(source, limit + 1, search), options, host);
  const threads = [
    ...stored.checkpoints.map((latest) => summaryOf(stored, latest)),
    ...stored.foreignThreads.map((id): ThreadSummary => ({ id, status: "unreadable" })),
  ];
  return { threads: threads.slice(0, limit), hasMore: threads.length > limit };
}

/** Adds the runs of `options.thread` to `recording`. Throws a `LaunchError`. */
export async function openThread(options: LaunchOptions, recording: Recording, host: ReadHost): Promise<void> {
  const source = parseSource(options.checkpoints!, options.cwd);
  if (source.kind === "server") throw storedErrors.unknownSource(source.label);
  const stored = await readDatabase(source, "read", threadQuery(source, options.thread!), options, host);
  if (stored.checkpoints.length === 0) throw storedErrors.unknownThread(source.label, options.thread!);
  recordThread(stored, recording);
}
