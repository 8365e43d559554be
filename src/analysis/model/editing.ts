// What the fixers of both languages share.
import type { TextEdit } from "./finding";
import type { Host } from "./host";
import type { Graph, Span } from "./graph";
import { type EditIntent, type IntentOf, placeOf } from "./edit-intent";

/** Thrown where the source has a form that a fix does not support. */
export class UnsupportedSource extends Error {}

/** Returns `value`, or gives up the fix if it is missing or false. */
export function expected<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new UnsupportedSource();
  return value;
}

/** The part of fixing that needs a language's syntax. */
export interface Fixer {
  /** The edits that carry out `intent`, or nothing where the source has a form that is not supported. */
  print(intent: EditIntent, host: Host): TextEdit[] | undefined;
  /**
   * The offset of the innermost function or branch around the code. Undefined in a loop, a `try`, a class or a function
   * with parameters, where the code may do something else for another caller.
   */
  plainBlockAt(span: Span, host: Host): number | undefined;
  /** Whether no code but `graph`, whose every run throws, can use the schema that holds this declaration. */
  isPrivateSchema(declaration: Span, graph: Graph, host: Host): boolean;
}

interface ParsedText extends EditedText {
  plainBlockAt(span: Span): number | undefined;
  isPrivateSchema(declaration: Span, graph: Graph): boolean;
}

/** Prints one kind of intent, with the imports that it needs. `source` is the file of `placeOf(intent)`. */
type Print<Source, Intent> = (source: Source, intent: Intent, open: (span: Span) => Source) => TextEdit[];

export function createFixer<Source extends ParsedText>(
  Parsed: new (file: string, text: string) => Source,
  printers: { [Kind in EditIntent["kind"]]?: Print<Source, IntentOf<Kind>> },
): Fixer {
  // Findings come in order of file, so caching one tree saves most of the parsing.
  let last: Source | undefined;
  const parse = ({ file }: Span, host: Host): Source => {
    const text = expected(host.readFile(file));
    return last?.file === file && last.text === text ? last : (last = new Parsed(file, text));
  };
  return {
    plainBlockAt: (span, host) => parse(span, host).plainBlockAt(span),
    isPrivateSchema: (declaration, graph, host) =>
      declaration.file === graph.span.file && parse(declaration, host).isPrivateSchema(declaration, graph),
    print(intent, host) {
      const print = printers[intent.kind] as Print<Source, EditIntent> | undefined;
      try {
        return print?.(parse(placeOf(intent), host), intent, (span) => parse(span, host));
      } catch (error) {
        if (error instanceof UnsupportedSource) return undefined;
        throw error;
      }
    },
  };
}

export function quoted(text: string, quote: string | undefined): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return quote === "'" ? `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'` : `"${escaped}"`;
}

/** One file, and edits that follow its indentation and line endings. */
export class EditedText {
  readonly newline: string;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.newline = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
  }

  edit(start: number, end: number, text: string): TextEdit {
    return { span: { file: this.file, start, end }, text };
  }

  insert(at: number, text: string): TextEdit {
    return this.edit(at, at, text);
  }

  /**
   * A line break plus the indentation of `at`, if `at` starts its line. Looking back 200 characters covers any real
   * indentation, and stays quick on minified code.
   */
  breakBefore(at: number): string | undefined {
    const indentation = /(?:^|[\r\n])([ \t]*)$/.exec(this.text.slice(Math.max(0, at - 200), at))?.[1];
    return indentation === undefined ? undefined : this.newline + indentation;
  }

  /** Removes the text, and its lines if nothing else is on them. */
  remove(start: number, end: number): TextEdit {
    const before = this.breakBefore(start);
    const rest = /^[ \t]*(\r\n|\n|\r)/.exec(this.text.slice(end))?.[0];
    if (before === undefined) return this.edit(start, end, "");
    // What follows on the line, such as a comment, takes the text's place.
    if (rest === undefined) return this.edit(start, end + this.text.slice(end).search(/[^ \t]|$/), "");
    return this.edit(start - (before.length - this.newline.length), end + rest.length, "");
  }
}
