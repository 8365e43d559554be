// Where a cell's source lies in a notebook's file. Outputs, metadata and layout are never written anew.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Span } from "../analysis/model/graph";
import type { Place } from "../analysis/model/span";
import type { Notebook } from "../analysis/workspace/notebook";
import type { Texts } from "../analysis/workspace/texts";
import { memo } from "../analysis/model/weak-memo";
import { commonLength } from "../common/common-length";
import { parseCells } from "../common/notebooks";
import { disk } from "./storage";

/** One UTF-16 unit of a string, as JSON spells it. */
const UNIT = /\\u[\da-fA-F]{4}|\\.|[^]/g;

class NotebookFile {
  private readonly root: Node | undefined;

  constructor(readonly json: string) {
    this.root = parseTree(json);
  }

  /** A list of strings, or one string. */
  source(cell: number): Node | undefined {
    return this.root && findNodeAtLocation(this.root, ["cells", cell - 1, "source"]);
  }

  /** Where the character at `offset` of a cell's source starts in the file. With `isEnd`, where the one before ends. */
  offset(cell: number, offset: number, isEnd: boolean): number {
    const source = this.source(cell);
    const strings = source?.children ?? (source ? [source] : []);
    for (const string of strings) {
      const { length } = string.value as string;
      if (offset < length + Number(isEnd) || string === strings.at(-1))
        return string.offset + 1 + this.units(string).slice(0, offset).join("").length;
      offset -= length;
    }
    return source?.offset ?? 0;
  }

  units({ offset, length }: Node): string[] {
    return this.json.slice(offset + 1, offset + length - 1).match(UNIT) ?? [];
  }
}

/** `text` as it is written between the quotes of a JSON string. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The new JSON of a source. What the old and the new text share keeps its spelling, such as `\u00e9` for `é`. */
function respelt(file: NotebookFile, source: Node, before: string, after: string): string {
  const { json } = file;
  const strings = source.children ?? [source];
  const units = strings.flatMap((string) => file.units(string));
  const most = Math.min(before.length, after.length);
  const fromEnd = (text: string, from: number, to: number) => text.slice(text.length - to, text.length - from);
  const head = commonLength(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  const tail = commonLength(most - head, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  const spelt = new Map(strings.map((string) => [string.value as string, file.units(string).join("")]));
  const spell = (text: string, start: number): string =>
    spelt.get(text) ??
    text.replace(/[^]/gu, (character, index: number) => {
      const [from, to] = [start + index, start + index + character.length];
      if (to <= head) return units.slice(from, to).join("");
      const shift = before.length - after.length;
      return from >= after.length - tail ? units.slice(from + shift, to + shift).join("") : escaped(character);
    });
  if (source.type === "string") return `"${spell(after, 0)}"`;

  const [first, second] = strings as [Node, Node | undefined];
  const last = strings.at(-1)!;
  const opening = json.slice(source.offset, first.offset);
  const comma = second ? json.slice(first.offset + first.length, second.offset) : `,${opening.slice(1)}`;
  const lines = [...after.matchAll(/[^\n]*\n|[^\n]+/g)].map((line) => `"${spell(line[0], line.index)}"`);
  return opening + lines.join(comma) + json.slice(last.offset + last.length, source.offset + source.length);
}

/** The file `json` with the code of the notebook `wanted`, which has the same cells. */
export function withSources(json: string, wanted: string): string {
  const file = new NotebookFile(json);
  const before = parseCells(json);
  return parseCells(wanted).reduceRight((result, { language, source: after }, index) => {
    const source = file.source(index + 1);
    if (!language || !source || after === before[index]!.source) return result;
    const written = respelt(file, source, before[index]!.source, after);
    return result.slice(0, source.offset) + written + result.slice(source.offset + source.length);
  }, json);
}

const savedNotebook = memo((_notebook: Notebook, file: string) => {
  const saved = new NotebookFile(disk.readFile(file) ?? "");
  return { saved, document: TextDocument.create(file, "", 0, saved.json) };
});

/** As `texts.place`, but in a notebook the lines and columns are those of its JSON, for tools that know no cells. */
export function placeOnDisk(span: Span, texts: Texts): Place {
  const notebook = texts.notebook(span.file);
  const cell = notebook?.cellAt(span.start);
  if (!notebook || !cell) return texts.place(span);
  const { saved, document } = savedNotebook(notebook, span.file);
  const from = document.positionAt(saved.offset(cell.number, span.start - cell.start, false));
  const to = document.positionAt(saved.offset(cell.number, span.end - cell.start, span.end > span.start));
  return {
    file: span.file,
    cell: cell.number,
    line: from.line + 1,
    column: from.character + 1,
    endLine: to.line + 1,
    endColumn: to.character + 1,
  };
}
