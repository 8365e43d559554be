import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import type { RunView, StepMark, TimelineRow } from "../view";
import { Icon } from "./controls";
import { duration, shortId } from "../format";
import { act, useAnswer } from "./host";
import { TimelineBar } from "./TimelineBar";
import { Cost, tokensInShort } from "./Totals";

type TimelineProps = { timeline: RunView["timeline"] };
type StepRow = Extract<TimelineRow, { kind: "step" }>;

/** In pixels, as in VS Code's own lists. */
const ROW_HEIGHT = 22;
/** Rows are fetched in whole blocks of about a screen, so that most scrolling asks for nothing. */
const BLOCK_ROWS = 50;

const MARKS: Record<StepMark, { icon: string; label: string }> = {
  error: { icon: "error", label: "error" },
  failedCall: { icon: "error", label: "a call failed" },
  replayed: { icon: "history", label: "replayed" },
  overridden: { icon: "wand", label: "your answer" },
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
      <TimelineBar timeline={timeline} />
      {count === 0 && (
        <p className="hint" role="status">
          {filter?.by === "text"
            ? "No superstep holds this text."
            : "None so far. Close the filter to see every superstep."}
        </p>
      )}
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
  // A listbox holds only options. A nested step's label names its subgraph, and so does the title of the chosen one.
  if (row.kind === "thread") {
    return (
      <div className="row thread" style={style} aria-hidden>
        <Icon name="comment-discussion" />
        <b title={row.name}>Thread {shortId(row.name)}</b>
        <span className="detail" />
        <Cost totals={row.totals} />
      </div>
    );
  }
  if (row.kind === "run") return <RunHeading row={row} style={style} />;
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
          <span key={node.name} className={node.failed ? "chip failed" : "chip"}>
            {taskName(node)}{" "}
          </span>
        ))}
      </span>
      <span className="detail">
        {row.tools.map(({ name, failed }) => (
          <span key={name} className={failed ? "tool failed" : "tool"}>
            {name}(){" "}
          </span>
        ))}
        {row.detail}{" "}
      </span>
      {row.marks.map((mark) => (
        <Icon key={mark} name={MARKS[mark].icon} />
      ))}
      <Cost totals={row.totals} />
    </div>
  );
}

function RunHeading({ row, style }: { row: Extract<TimelineRow, { kind: "run" }>; style: CSSProperties }) {
  const { id, name, detail, unfolded } = row;
  const icon =
    unfolded === undefined
      ? row.depth
        ? "type-hierarchy-sub"
        : "play-circle"
      : unfolded
        ? "chevron-down"
        : "chevron-right";
  return (
    <div
      className={unfolded === undefined ? "row run" : "row run foldable"}
      style={style}
      title={`${name} ${id} · ${detail}`}
      onClick={() => unfolded !== undefined && act("foldRun", id, unfolded)}
      aria-hidden
    >
      <Icon name={icon} />
      <b>{name}</b>
      <span className="detail">
        {id} · {detail}
      </span>
      {row.failed && <Icon name="error" />}
      <Cost totals={row.totals} />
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
    row.tools.map(({ name }) => `${name}()`).join(" "),
    row.detail,
    row.totals.usage && tokensInShort(row.totals.usage),
    row.totals.milliseconds !== undefined && duration(row.totals.milliseconds),
    ...row.marks.map((mark) => MARKS[mark].label),
    row.live && "stopped here",
    row.unfolded === false && "subgraph folded",
    row.depth > 0 && `in ${row.graph}`,
  ]
    .filter(Boolean)
    .join("; ");
}
