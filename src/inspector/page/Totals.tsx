// Tokens and time, in figures and as a bar.
import type { ReactNode } from "react";
import { compact, duration } from "../format";
import type { Interval, Totals } from "../view";

export function Cost({ totals }: { totals: Totals }): ReactNode {
  const { usage, milliseconds } = totals;
  return (
    <>
      {usage && (
        <span className="tokens" title={tokensInWords(totals)}>
          {tokensInShort(usage)}{" "}
        </span>
      )}
      <span className="time">{milliseconds !== undefined && duration(milliseconds)}</span>
    </>
  );
}

export function tokensInShort({ input, output }: NonNullable<Totals["usage"]>): string {
  return `${compact(input + output)} tok`;
}

export function tokensInWords({ usage }: Totals): string | undefined {
  return usage && `${usage.input.toLocaleString("en")} tokens in, ${usage.output.toLocaleString("en")} out`;
}

export function Bar({ interval }: { interval?: Interval }): ReactNode {
  if (!interval) return null;
  const [start, end] = interval;
  return (
    <span className="track" aria-hidden>
      <span style={{ left: `${start * 100}%`, width: `${(end - start) * 100}%` }} />
    </span>
  );
}
