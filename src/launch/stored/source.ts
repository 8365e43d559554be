// Where stored threads are kept, as the user names it.
import fs from "node:fs";
import path from "node:path";
import { storedErrors } from "./errors";

/** `label` is for messages. Only `url` has the password, and `secrets` has each way of writing that. */
export type Source =
  { kind: "sqlite"; label: string; file: string } | ({ kind: "postgres" } & Remote) | ({ kind: "server" } & Remote);

interface Remote {
  label: string;
  url: string;
  secrets: string[];
}

const SQLITE_HEADER = "SQLite format 3\0";
/** The header's byte that is 2 in a file which uses a write-ahead log. */
const JOURNAL_BYTE = 18;
const SCHEME = /^([a-z][a-z\d]+)(?:\+\w+)?:\/\//i;
const PASSWORD_PARAMETER = /\b(password\s*=\s*)('[^']*'|[^&\s]+)/gi;
const KINDS: Record<string, Source["kind"]> = {
  postgres: "postgres",
  postgresql: "postgres",
  http: "server",
  https: "server",
};

/** A relative path starts from `cwd`. Throws a `LaunchError`. */
export function parseSource(given: string, cwd = "."): Source {
  const [prefix, scheme] = SCHEME.exec(given) ?? [];
  if (!prefix || !scheme) return sqliteSource(given, cwd);
  const kind = KINDS[scheme.toLowerCase()];
  const { user, password, rest } = splitUrl(given.slice(prefix.length));
  const label = withoutPasswords(`${scheme}://${user ? `${user}@` : ""}${rest}`);
  if (!kind || kind === "sqlite") throw storedErrors.unknownSource(label);
  const login = password === undefined ? user : `${user}:${encodeURIComponent(decoded(password))}`;
  const written = [password, ...[...rest.matchAll(PASSWORD_PARAMETER)].map((match) => match[2])];
  const secrets = written.flatMap((text) => (text ? [text, decoded(text), encodeURIComponent(decoded(text))] : []));
  return { kind, label, url: `${scheme.toLowerCase()}://${login ? `${login}@` : ""}${rest}`, secrets };
}

/** For a driver's or a program's own words, which may quote the URL. */
export function hideSecrets(source: Source, text: string): string {
  if (source.kind === "sqlite") return text;
  return source.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[password]"), text);
}

/**
 * Differs after any write to the file. Undefined while it is in use, or if reading it makes no files beside it anyway.
 */
export function idleMark(file: string): string | undefined {
  if (fs.existsSync(`${file}-wal`) || headerOf(file)[JOURNAL_BYTE] !== 2) return undefined;
  const { mtimeNs, size } = fs.statSync(file, { bigint: true });
  return `${mtimeNs} ${size}`;
}

function sqliteSource(given: string, cwd: string): Source {
  // A connection string of the form `host=… password=…` comes here too.
  const label = withoutPasswords(given);
  let file: string;
  let header: Buffer;
  try {
    // SQLite keeps its log beside the file that a link leads to.
    file = fs.realpathSync(path.resolve(cwd, given));
    header = headerOf(file);
  } catch (cause) {
    throw storedErrors.unreadableFile(label, cause);
  }
  if (header.toString("latin1", 0, SQLITE_HEADER.length) !== SQLITE_HEADER) throw storedErrors.notSqlite(label);
  return { kind: "sqlite", label, file };
}

function headerOf(file: string): Buffer {
  const header = Buffer.alloc(JOURNAL_BYTE + 1);
  const descriptor = fs.openSync(file, "r");
  try {
    fs.readSync(descriptor, header);
  } finally {
    fs.closeSync(descriptor);
  }
  return header;
}

/** People paste passwords with `@`, `/` and `#` as they are. A URL parser would print a part of one as the host. */
function splitUrl(text: string): { user: string; password?: string; rest: string } {
  const beforeQuery = /^[^@]*@.*?(?=\?\w+=|$)/.exec(text)?.[0] ?? "";
  const hasOnlyQuery = /^[^@?]*\/[^@?]*\?\w+=/.test(text);
  const at = hasOnlyQuery ? -1 : beforeQuery.lastIndexOf("@");
  if (at < 0) return { user: "", rest: text };
  const [user = "", ...password] = text.slice(0, at).split(":");
  return { user, password: password.length > 0 ? password.join(":") : undefined, rest: text.slice(at + 1) };
}

function withoutPasswords(text: string): string {
  return text
    .replace(PASSWORD_PARAMETER, "$1…")
    .replace(/^([^:/\\]{2,}):[^\\]*@/, (whole, start: string) => (SCHEME.test(whole) ? whole : `${start}@`));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
