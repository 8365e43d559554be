import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import type { Filter, RunView, StepMark, TimelineRow } from "../view";
import { Icon, IconButton } from "./controls";
import { duration, shortId } from "./format";
import { act, useAnswer } from "./host";

type TimelineProps = { timeline: RunView["timeline"] };
type StepRow = Extract<TimelineRow, { kind: "step" }>;

/** In pixels, as in VS Code's own lists. */
const ROW_HEIGHT = 22;
/** Rows are fetched in whole blocks of about a screen, so that most scrolling asks for nothing. */
const BLOCK_ROWS = 50;

const MARKS: Record<StepMark, { icon: string; label: string }> = {
  error: { icon: "error", label: "error" },
  interrupt: { icon: "question", label: "interrupt" },
  edit: { icon: "edit", label: "edited" },
  warning: { icon: "warning", label: "warning" },
  note: { icon: "info", label: "note" },
};

export function Timeline({ timeline }: TimelineProps): ReactNode {
  const { rows: count, chosen, filter } = timeline;
  const list = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count,
    getScrollElement: () => list.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    scrollPaddingStart: ROW_HEIGHT,
    scrollPaddingEnd: ROW_HEIGHT,
  });
  const visible = virtual.getVirtualItems();
  const from = Math.floor((visible[0]?.index ?? 0) / BLOCK_ROWS) * BLOCK_ROWS;
  const fetched = useAnswer("rows", from, Math.ceil(((visible.at(-1)?.index ?? 0) + 1) / BLOCK_ROWS) * BLOCK_ROWS);
  const rowAt = (index: number) => fetched?.result[index - fetched.args[0]];

  useEffect(() => {
    if (chosen !== undefined) virtual.scrollToIndex(chosen);
  }, [virtual, chosen, filter?.by, filter?.name]);

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT);
    const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count }[event.key];
    const direction = ({ ArrowLeft: "out", ArrowRight: "in" } as const)[event.key];
    if (rows) act("move", rows);
    else if (direction) act("climb", direction);
    else return;
    event.preventDefault();
  }

  const chosenIsDrawn = visible.some(({ index }) => index === chosen && rowAt(index)?.kind === "step");
  return (
    <nav className="timeline" aria-label="Timeline">
      {filter && (
        <div className="bar filtered">
          <Icon name={filter.by === "channel" ? "history" : "filter"} />
          <h2>
            {filter.by === "channel" ? "History of" : "Supersteps that run"} <code>{filter.name}</code>
          </h2>
          <IconButton icon="close" label="Show all supersteps" onClick={() => act("filter", null)} />
        </div>
      )}
      {count === 0 && <p className="hint">None so far. Close the filter to see every superstep.</p>}
      <div
        ref={list}
        role="listbox"
        aria-label="Supersteps"
        aria-activedescendant={chosenIsDrawn ? `row-${chosen}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div role="presentation" style={{ height: virtual.getTotalSize() }}>
          {visible.map(({ index, start }) => {
            const row = rowAt(index);
            return row && <Row key={index} row={row} index={index} top={start} chosen={index === chosen} />;
          })}
        </div>
      </div>
    </nav>
  );
}

function Row({ row, index, top, chosen }: { row: TimelineRow; index: number; top: number; chosen: boolean }) {
  const style = { top, "--depth": row.kind === "thread" ? 0 : row.depth } as CSSProperties;
  if (row.kind !== "step") {
    // A listbox holds only options. A nested step's label names its subgraph, and so does the title of the chosen one.
    return (
      <div className={`row ${row.kind}`} style={style} aria-hidden>
        <Icon name={row.kind === "thread" ? "comment-discussion" : row.depth ? "type-hierarchy-sub" : "play-circle"} />
        <b title={row.name}>{row.kind === "thread" ? `Thread ${shortId(row.name)}` : row.name}</b>
        {row.kind === "run" && <span className="detail">{row.detail}</span>}
      </div>
    );
  }
  return (
    <div
      id={`row-${index}`}
      className={row.merged ? "row" : "row unmerged"}
      style={style}
      role="option"
      aria-selected={chosen}
      aria-label={describe(row)}
      title={describe(row)}
      onClick={() => act("choose", row.at)}
    >
      <span className="gutter">{row.live && <Icon name="debug-stackframe" />}</span>
      <FoldToggle row={row} />
      <span className="number">{row.at.step} </span>
      <span className="nodes">
        {row.nodes.map((node) => (
          <span key={node.name} className="chip">
            {taskName(node)}{" "}
          </span>
        ))}
      </span>
      <span className="detail">{row.detail} </span>
      {row.marks.map((mark) => (
        <Icon key={mark} name={MARKS[mark].icon} />
      ))}
      <span className="time">{row.milliseconds !== undefined && duration(row.milliseconds)}</span>
    </div>
  );
}

/** Folds a row with the mouse. A listbox option may not hold a button, and the keyboard has Left and Right. */
function FoldToggle({ row: { at, unfolded } }: { row: StepRow }) {
  if (unfolded === undefined) return <span className="twistie" />;
  function onClick(event: MouseEvent) {
    event.stopPropagation();
    act("fold", at, !!unfolded);
  }
  return (
    <span className="twistie" onClick={onClick}>
      <Icon name={unfolded ? "chevron-down" : "chevron-right"} />
    </span>
  );
}

function taskName({ name, tasks }: StepRow["nodes"][number]): string {
  return tasks > 1 ? `${name} ×${tasks}` : name;
}

/** The row's visible words in their order, so that it can be chosen by voice, and then what its icons say. */
function describe(row: StepRow): string {
  return [
    `Step ${row.at.step}: ${row.nodes.map(taskName).join(" + ")}`,
    row.detail,
    row.milliseconds !== undefined && duration(row.milliseconds),
    ...row.marks.map((mark) => MARKS[mark].label),
    row.live && "stopped here",
    row.unfolded === false && "subgraph folded",
    row.depth > 0 && `in ${row.graph}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function TimelineFilter({ timeline: { filter, nodes, channels } }: TimelineProps): ReactNode {
  const options = (by: Filter["by"], names: string[]) =>
    names.map((name) => (
      <option key={name} value={JSON.stringify({ by, name })}>
        {name}
      </option>
    ));
  return (
    <select
      aria-label="Filter by node or channel"
      title="Filter by node or channel"
      value={JSON.stringify(filter ? { by: filter.by, name: filter.name } : null)}
      onChange={(event) => act("filter", JSON.parse(event.target.value) as Filter | null)}
    >
      <option value="null">All supersteps</option>
      <optgroup label="Channels">{options("channel", channels)}</optgroup>
      <optgroup label="Nodes">{options("node", nodes)}</optgroup>
    </select>
  );
}
