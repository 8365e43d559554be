// Reads an env file as python-dotenv does. Node's dotenv differs on `#`, on escapes and on `${NAME}`.
import type { Variables } from "./command";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A name without `=` gives null. `${NAME}` is looked up in the lines above it, then in `environment`. */
export function parsePythonEnv(text: string, environment: NodeJS.ProcessEnv): Variables {
  const variables = new Map<string, string | null>();
  const expand = (_reference: string, name: string, fallback = ""): string => {
    if (variables.has(name)) return variables.get(name) ?? "";
    return Object.hasOwn(environment, name) ? environment[name]! : fallback;
  };
  const lines = new Statements(text.replace(/\r\n?/g, "\n"));
  while (lines.hasMore()) {
    const [name, value] = lines.next() ?? [];
    if (name) variables.set(name, value?.replace(/\$\{([^}:]*)(?::-([^}]*))?\}/g, expand) ?? null);
  }
  return Object.fromEntries(variables);
}

class Statements {
  private offset = 0;

  constructor(private readonly text: string) {}

  hasMore(): boolean {
    this.take(/\s*/y);
    return this.offset < this.text.length;
  }

  /** Undefined for a comment, and for a faulty statement, which is skipped to the end of the line that it fails on. */
  next(): [name: string, value?: string] | undefined {
    this.take(/export[^\S\n]+/y);
    const key = this.take(/'([^']+)'|([^'=#\s][^=#\s]*)/y);
    const hasValue = key && this.take(/[^\S\n]*=/y);
    const value = hasValue ? this.value() : undefined;
    const [rest] = this.take(/[^\n]*/y)!;
    const isSound = key && (!hasValue || value !== undefined) && /^\s*(?:#|$)/.test(rest);
    return isSound ? [key[1] ?? key[2]!, value] : undefined;
  }

  /** Undefined if its quote is never closed. */
  private value(): string | undefined {
    const single = this.take(/[^\S\n]*'((?:\\.|[^'\\])*)'/sy);
    if (single) return single[1]!.replace(/\\(['\\])/g, "$1");
    const double = this.take(/[^\S\n]*"((?:\\.|[^"\\])*)"/sy);
    if (double) return double[1]!.replace(/\\(['"\\abfnrtv])/g, (_escape, letter: string) => ESCAPES[letter] ?? letter);
    return this.take(/(?![^\S\n]*['"])[^\n]*/y)?.[0]
      .replace(/\s#.*/s, "")
      .trim();
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }
}
