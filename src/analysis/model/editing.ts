// What the printers of fixes share, whatever their language.
import type { TextEdit } from "./finding";
import type { Host } from "./host";
import type { Span } from "./graph";
import { type Mend, type MendOf, placeOf } from "./edit-intent";

/** Thrown where the source has a form that a mend does not know. */
export class Unmendable extends Error {}

export function expected<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Unmendable();
  return value;
}

/** The edits that carry out `mend`, or nothing where the source has a form that the printer does not know. */
export type Printer = (mend: Mend, host: Host) => TextEdit[] | undefined;

/** It is given the file of the mend's place, and can `open` others. Its edits include any imports. */
type Print<Source, Given> = (source: Source, mend: Given, open: (span: Span) => Source) => TextEdit[];

export function printerOf<Source>(
  Parsed: new (file: string, text: string) => Source,
  printers: { [Kind in Mend["kind"]]?: Print<Source, MendOf<Kind>> },
): Printer {
  return (mend, host) => {
    const print = printers[mend.kind] as Print<Source, Mend> | undefined;
    const open = ({ file }: Span) => new Parsed(file, expected(host.readFile(file)));
    try {
      return print?.(open(placeOf(mend)), mend, open);
    } catch (error) {
      if (error instanceof Unmendable) return undefined;
      throw error;
    }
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

  /** A line break and the indentation of `at`, if only that stands before it on its line. */
  breakBefore(at: number): string | undefined {
    const indentation = /(?:^|[\r\n])([ \t]*)$/.exec(this.text.slice(Math.max(0, at - 200), at))?.[1];
    return indentation === undefined ? undefined : this.newline + indentation;
  }

  /** Removes the text, and its lines if nothing else is on them. */
  remove(start: number, end: number): TextEdit {
    const before = this.breakBefore(start);
    const rest = /^[ \t]*(\r\n|\n|\r)/.exec(this.text.slice(end))?.[0];
    if (before === undefined || rest === undefined) return this.edit(start, end, "");
    return this.edit(start - (before.length - this.newline.length), end + rest.length, "");
  }
}
