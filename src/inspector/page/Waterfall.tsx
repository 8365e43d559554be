import type { CSSProperties, ReactNode } from "react";
import type { StepAddress, WaterfallRow } from "../view";
import { CALL_ICONS } from "./Calls";
import { Icon, Paged } from "./controls";
import { act, ask, useAnswer } from "./host";
import { Bar, Cost, tokensInWords } from "./Totals";

/** The tasks and calls of the run around a step, on one time axis. */
export function Waterfall({ at }: { at: StepAddress }): ReactNode {
  const waterfall = useAnswer("waterfall", at, 0)?.result;
  if (!waterfall) return null;
  const { run, totals, rows } = waterfall;
  return (
    <div className="waterfall">
      <p className="heading">
        <b>{run}</b> <span className="brief">{tokensInWords(totals)}</span>
        <Cost totals={{ milliseconds: totals.milliseconds }} />
      </p>
      {rows.total === 0 && <p className="dim">No task has ended so far.</p>}
      <Paged key={run} first={rows} load={async (offset) => (await ask("waterfall", at, offset)).rows}>
        {(row, index) => <Row key={index} row={row} inView={row.at.run === at.run && row.at.step === at.step} />}
      </Paged>
    </div>
  );
}

function Row({ row, inView }: { row: WaterfallRow; inView: boolean }) {
  const { at, kind, name, failed } = row;
  return (
    <button
      className={`heading of-${kind} ${failed ? "failed" : ""}`}
      style={{ "--depth": row.depth } as CSSProperties}
      aria-current={inView}
      title={`${name}, in ${at.run} superstep ${at.step}`}
      onClick={() => act("choose", at)}
    >
      <span className="what">
        {kind !== "task" && <Icon name={CALL_ICONS[kind]} label={kind} />}
        <span className="name">{name}</span>
        {row.replayed && <Icon name="history" label="replayed" />}
        {failed && <Icon name="error" label="failed" />}
      </span>
      <Bar interval={row.interval} />
      <Cost totals={row} />
    </button>
  );
}
