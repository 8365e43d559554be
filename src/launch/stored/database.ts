// Reads a database through the user's own graph and saver, in the user's own interpreter.
import {
  DATABASE_VARIABLE,
  type Database,
  type Query,
  type StoredEvent,
  type StoredRequest,
} from "../../runtime/stored-protocol";
import fs from "node:fs";
import path from "node:path";
import { Recording } from "../../recording";
import { projectsAround } from "../../recording/file/source-paths";
import { Redactor, variablesOf } from "../../recording/redaction";
import type { Variables } from "../plan/command";
import { launch, type LaunchHost, type Program } from "../launch";
import type { LaunchOptions } from "../options";

import { storedErrors } from "./errors";
import { hideSecrets, idleMark, type Source } from "./source";
import { Stored } from "./thread";

export type DatabaseSource = Exclude<Source, { kind: "server" }>;

export interface ReadHost extends Pick<LaunchHost, "dist" | "nameSetting"> {
  signal?: AbortSignal;
}

/** Enough of what the program printed to show a stack trace. */
const OUTPUT_CHARACTERS = 4000;

/** The serializer that wrote a thread. PostgreSQL's table of checkpoints does not say, but that of writes does. */
const TYPE = {
  sqlite: "c.type",
  postgres: `(SELECT w.type FROM checkpoint_writes w
    WHERE w.thread_id = c.thread_id AND w.type IN ('json', 'msgpack') LIMIT 1)`,
};
const columns = (kind: DatabaseSource["kind"]): string =>
  `c.thread_id AS thread, c.checkpoint_ns AS namespace, c.checkpoint_id AS id, c.parent_checkpoint_id AS parent,
  ${TYPE[kind]} AS type`;
/** Ids begin with their time. PostgreSQL would compare them by the rules of a language, which is much slower. */
const byBytes = (kind: DatabaseSource["kind"]): string => (kind === "postgres" ? ' COLLATE "C"' : "");

/** The latest checkpoint of each of the newest threads. The inner query needs only the primary key's index. */
export function listQuery({ kind }: DatabaseSource, limit: number, search?: string): Query {
  const contains = search ? `AND ${kind === "sqlite" ? "instr" : "strpos"}(lower(thread_id), lower(?)) > 0` : "";
  return {
    sql: `SELECT ${columns(kind)} FROM (
      SELECT thread_id, max(checkpoint_id${byBytes(kind)}) AS id FROM checkpoints WHERE checkpoint_ns = '' ${contains}
      GROUP BY thread_id ORDER BY 2 DESC LIMIT ?
    ) latest JOIN checkpoints c ON c.thread_id = latest.thread_id AND c.checkpoint_ns = '' AND c.checkpoint_id = latest.id
    ORDER BY latest.id DESC`,
    values: search ? [search, limit] : [limit],
  };
}

export function threadQuery({ kind }: DatabaseSource, thread: string): Query {
  return {
    sql: `SELECT ${columns(kind)} FROM checkpoints c WHERE c.thread_id = ? ORDER BY c.checkpoint_id${byBytes(kind)}`,
    values: [thread],
  };
}

/** Starts the runner that carries out `request`. */
export function launchOnDatabase(
  source: DatabaseSource,
  request: (database: Database) => StoredRequest,
  options: LaunchOptions,
  host: LaunchHost,
  isIdle = false,
): Promise<Program> {
  const database: Database =
    source.kind === "sqlite" ? { kind: "sqlite", file: source.file, isIdle } : { kind: "postgres" };
  // better-sqlite3 reads this as it loads.
  const env: Variables = source.kind === "sqlite" ? { SQLITE_USE_URI: "1" } : { [DATABASE_VARIABLE]: source.url };
  // From here on the source is only named in messages.
  const plain = { ...options, checkpoints: source.label, env: { ...options.env, ...env } };
  return launch(plain, { ...host, stored: request(database) });
}

/** Throws a `LaunchError`. */
export async function readDatabase(
  source: DatabaseSource,
  action: "list" | "read",
  query: Query,
  options: LaunchOptions,
  host: ReadHost,
): Promise<Stored> {
  const read = (isIdle: boolean) =>
    readOnce(source, (database) => ({ database, action, query }), options, host, isIdle);
  const mark = source.kind === "sqlite" ? idleMark(source.file) : undefined;
  if (source.kind !== "sqlite" || !mark) return read(false);
  // An idle file is read without locks, so the result counts only if nobody has opened the file meanwhile.
  const attempt = read(true);
  await attempt.catch(() => {});
  return host.signal?.aborted || idleMark(source.file) === mark ? attempt : read(false);
}

async function readOnce(
  source: DatabaseSource,
  request: (database: Database) => StoredRequest,
  options: LaunchOptions,
  host: ReadHost,
  isIdle: boolean,
): Promise<Stored> {
  const stored = new Stored();
  let language: "python" | "javascript" = "javascript";
  let output = "";
  const onProbe: LaunchHost["onProbe"] = (probe) => {
    language = probe.hello.language;
    probe.on("event", (event) => {
      if (event.type === "environment") stored.environment.push(...event.variables);
      else if (Object.hasOwn(STORED_EVENTS, event.type)) stored.take(event as StoredEvent);
    });
  };
  const onOutput = (_stream: string, text: string): void => void (output = (output + text).slice(-OUTPUT_CHARACTERS));
  const beforeStart: LaunchHost["beforeStart"] = (file, environment) => {
    stored.environment.push(...variablesOf(environment));
    const folder = path.dirname(fs.realpathSync(file!));
    stored.project = projectsAround(folder)[0] ?? folder;
  };
  const quiet = { ...options, console: "internalConsole" as const };
  const program = await launchOnDatabase(
    source,
    request,
    quiet,
    { ...host, mode: "record", onProbe, onOutput, beforeStart },
    isIdle,
  );
  const stop = (): void => void program.stop();
  host.signal?.addEventListener("abort", stop);
  if (host.signal?.aborted) stop();
  const { status, diagnosis } = await program.exited.finally(() => program.stop());
  host.signal?.removeEventListener("abort", stop);
  host.signal?.throwIfAborted();
  if (!stored.isComplete) {
    const reason =
      diagnosis ??
      `The program ended with status ${status} before ${source.label} was read. Its graph must be importable: move what runs it under a main guard, or into another file.\n${output}`.trimEnd();
    throw storedErrors.failed(withoutSecrets(source, reason, stored));
  }
  if (stored.foreignThreads.length > 0 && stored.checkpoints.length === 0)
    throw storedErrors.otherLanguage(source.label, language);
  return stored;
}

/** An error of the user's program may quote the URL, or any other variable. */
function withoutSecrets(source: Source, text: string, { environment }: Stored): string {
  const recording = new Recording();
  recording.environment.push(...environment);
  return new Redactor(recording).text(hideSecrets(source, text));
}

const STORED_EVENTS: Record<StoredEvent["type"], true> = {
  values: true,
  storedGraph: true,
  checkpoint: true,
  foreignThread: true,
  complete: true,
};
