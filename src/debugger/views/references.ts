import { Handles } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { printable } from "../../recording";
import type { SourcePosition } from "../../runtime/protocol";
import type { Client } from "../client";
import type { Position } from "../control";
import { refusals } from "../errors";
import type { Focus } from "../stepping/threads";
import type { Row, Rows } from "./rows";

/** Editors fetch named children all at once, and indexed ones in pages of 100. More than a page are sent as indexed. */
const MAX_NAMED_ROWS = 100;

export interface Container {
  rows: Rows;
  position: Position;
}

/**
 * The numbers by which the client refers to frames, values and source lines. They point into the recording, so they
 * stay valid after the run goes on, and views keep working while a line debugger has the process frozen.
 */
export class References {
  readonly frames = new Table<Focus & { stopId?: number }>();
  readonly containers = new Table<Container>();
  readonly locations = new Table<SourcePosition>();

  constructor(private readonly client: Client) {}

  /** The fields by which a client can expand something with these children. */
  expandable(
    rows: Rows | undefined,
    position: Position,
  ): Pick<DebugProtocol.Variable, "variablesReference" | "indexedVariables" | "namedVariables"> {
    if (!rows) return { variablesReference: 0 };
    const variablesReference = this.containers.add({ rows, position });
    if (!isIndexed(rows)) return { variablesReference };
    const namedVariables = (rows.opening?.length ?? 0) + (rows.closing?.length ?? 0);
    return { variablesReference, indexedVariables: rows.count, namedVariables };
  }

  variables({
    variablesReference,
    filter,
    start = 0,
    count,
  }: DebugProtocol.VariablesArguments): DebugProtocol.Variable[] {
    const container = this.containers.get(variablesReference);
    return select(container.rows, filter, start, count || Infinity).map((row) => this.variable(row, container));
  }

  private variable(
    { name, text, type, path, source, children }: Row,
    { rows, position }: Container,
  ): DebugProtocol.Variable {
    return {
      name: printable(name),
      value: text,
      type: this.client.typeName(type),
      evaluateName: path,
      presentationHint: rows.place ? undefined : { attributes: ["readOnly"] },
      valueLocationReference: source && this.locations.add(source),
      ...this.expandable(children, position),
    };
  }
}

class Table<Item> {
  private readonly handles = new Handles<Item>(1);

  add(item: Item): number {
    return this.handles.create(item);
  }

  get(reference: number): Item {
    const item = this.handles.get(reference) as Item | undefined;
    if (!item) throw refusals.staleReference();
    return item;
  }
}

function isIndexed({ indexed, count }: Rows): boolean {
  return indexed || count > MAX_NAMED_ROWS;
}

function select(rows: Rows, filter: "indexed" | "named" | undefined, start: number, count: number): Row[] {
  const { opening = [], closing = [] } = filter === "indexed" ? {} : rows;
  const items = filter === undefined || (filter === "indexed") === isIndexed(rows) ? rows.count : 0;
  const within = (offset: number, size: number): [number, number] => [
    Math.min(Math.max(start - offset, 0), size),
    Math.min(Math.max(start + count - offset, 0), size),
  ];
  const [first, end] = within(opening.length, items);
  return [
    ...opening.slice(...within(0, opening.length)),
    ...rows.page(first, end - first),
    ...closing.slice(...within(opening.length + items, closing.length)),
  ];
}
