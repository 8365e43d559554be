import { AsyncLocalStorage } from "node:async_hooks";

/** A chunk takes a few dozen turns of the microtask queue to reach its reader. A later one was not yet written. */
const MAX_COUNTED_TURNS = 200;

/** Microtask turns from `open` until the run is back in LangGraph's code, minus the one that it takes with no stop. */
const RESUME_TURNS = 3;

const current = new AsyncLocalStorage<StreamGate>();

/**
 * Holds the chunks of a stream while its run is stopped and the rest of the program goes on. Each chunk then reaches
 * the reader as many turns of the microtask queue after the stop as it would have with no stop.
 */
export class StreamGate {
  /** Set while the gate is closed. */
  private held: { turns: number; chunks: { turn: number; deliver: () => void }[] } | undefined;

  /** The gate of the stream that the calling code writes to, if the program reads one. */
  static current(): StreamGate | undefined {
    return current.getStore();
  }

  /** Starts a stream. One that is started within another, as for a subgraph, shares its gate. */
  static around<Result>(start: (gate: StreamGate) => Result): Result {
    const gate = current.getStore() ?? new StreamGate();
    return current.run(gate, start, gate);
  }

  pass<Result>(deliver: () => Result | PromiseLike<Result>): Result | PromiseLike<Result> {
    const { held } = this;
    if (!held) return deliver();
    return new Promise<Result>((resolve) => {
      // The inner promise turns an error that `deliver` throws into a rejection.
      held.chunks.push({ turn: held.turns, deliver: () => resolve(new Promise((settle) => settle(deliver()))) });
    });
  }

  close(): void {
    if (this.held) return;
    const held = (this.held = { turns: 0, chunks: [] });
    eachTurn(() => ++held.turns < MAX_COUNTED_TURNS);
  }

  open(): void {
    const chunks = this.held?.chunks ?? [];
    this.held = undefined;
    if (chunks.length === 0) return;
    let turn = -RESUME_TURNS;
    eachTurn(() => {
      while (chunks[0] && chunks[0].turn <= turn) chunks.shift()!.deliver();
      turn++;
      return chunks.length > 0;
    });
  }
}

/** Calls `action` once in each turn of the microtask queue, until it returns false. */
function eachTurn(action: () => boolean): void {
  void Promise.resolve().then(() => action() && eachTurn(action));
}
