import { childPath, children, describe, preview, printable, type Values } from "../../recording";
import type { Ref, SourcePosition } from "../../runtime/protocol";

/** One line of the Variables view. */
export interface Row {
  name: string;
  text: string;
  type?: string;
  /** An expression for the value, if that is a part of the state. */
  path?: string;
  source?: SourcePosition;
  children?: Rows;
}

/** The children of a row. They are made only when asked for, and the items only a page at a time. */
export interface Rows {
  count: number;
  page(start: number, count: number): Row[];
  /** The items are a list's. Others are paged too once there are many. */
  indexed?: boolean;
  /** Rows before and after the items. */
  opening?: Row[];
  closing?: Row[];
  /** The rows are named after channels. */
  channels?: boolean;
  /** For rows under State: the value that holds them, and the keys that lead to it, starting with its channel. */
  place?: { keys: string[]; container?: Ref };
}

/** About as many characters as a wide Variables view has room for. */
const WIDTH = 120;

/** An edit starts from what is shown, so a text is shown whole up to a few pages. Longer ones slow the view down. */
const TEXT_WIDTH = 10_000;

export function previewWidth(values: Values, value: Ref | undefined): number {
  return describe(values, value ?? null).kind === "string" ? TEXT_WIDTH : WIDTH;
}

export function rowsOf<Item>(items: readonly Item[], toRow: (item: Item) => Row): Rows {
  return { count: items.length, page: (start, count) => items.slice(start, start + count).map(toRow) };
}

export function fixedRows(rows: Row[]): Rows {
  return rowsOf(rows, (row) => row);
}

/** `keys` lead from the state to the value, and are given only if it can be set. */
export function valueRow(values: Values, name: string, value: Ref | undefined, path?: string, keys?: string[]): Row {
  if (value === undefined) return { name, text: preview(values, value), path };
  const { kind, type, children: count } = describe(values, value);
  const row = {
    name,
    text: preview(values, value, previewWidth(values, value)),
    type: printable(type),
    path,
  };
  if (count === 0) return row;
  const page = (start: number, size: number): Row[] =>
    children(values, value, start, size).map((child) => {
      const inner = path === undefined ? undefined : childPath(values, path, value, child.name);
      return valueRow(values, child.name, child.value, inner, keys && [...keys, child.name]);
    });
  const indexed = kind === "list" || kind === "set";
  return { ...row, children: { count, page, indexed, place: keys && { keys, container: value } } };
}
