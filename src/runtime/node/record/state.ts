import type { Ref } from "../../protocol";
import { EMPTY, readChannel } from "../seam/channels";
import type { Channel } from "../seam/internals";
import type { Captured, Encoder } from "../values/encoder";
import { Comparison, type Part, type Snapshot, type Span } from "../values/snapshot";

/**
 * Looking inside every item in every step costs steps × items. So once a run has looked inside `allowance` items of
 * long lists, each step looks only inside the newest, and some of the rest in turn.
 */
export const LONG_LIST = { items: 100, allowance: 50_000, newest: 20, inTurn: 40 };

export interface Mutation {
  channel: string;
  value: Ref;
  /** Found in an item that is not checked in every step, so it may have been made in an earlier one. */
  isLate: boolean;
}

/** A run's state channels, each with its value as the debugger last saw it. */
export class State {
  readonly values = new Map<string, Captured>();
  /** The user is stepping, so nothing is left for later. */
  isInView = false;
  /** Whether some comparison has left items for later since the whole state was compared. */
  hasPutOff = false;
  private isThorough = true;
  private allowance = LONG_LIST.allowance;
  private sweeps = 0;

  constructor(
    readonly encoder: Encoder,
    readonly channels: ReadonlyMap<string, Channel>,
  ) {}

  has(name: string): boolean {
    return this.channels.has(name);
  }

  /** Sends the channel's present value. Nothing if it is empty. */
  refresh(name: string, before = this.values.get(name), comparison?: Comparison): Captured | undefined {
    const value = readChannel(this.channels.get(name) as Channel);
    return this.set(name, value === EMPTY ? undefined : this.encoder.capture(value, before, comparison));
  }

  set(name: string, captured: Captured | undefined): Captured | undefined {
    if (captured) this.values.set(name, captured);
    else this.values.delete(name);
    return captured;
  }

  refreshAll(): [string, Ref][] {
    for (const name of this.channels.keys()) this.refresh(name);
    return [...this.values].map(([name, { ref }]) => [name, ref]);
  }

  /** For a value just merged. `untouched` is a list whose items are known to be as they were. */
  comparison(untouched?: Part): Comparison {
    return new Comparison({ spans: (list) => (list === untouched ? [] : [this.alwaysChecked(list)]) });
  }

  /** The channels whose values the superstep's tasks have changed in place. */
  findMutations(): Mutation[] {
    this.isThorough = this.isInView || this.allowance > 0;
    const turn = this.sweeps++;
    const spans = (list: Snapshot): Span[] => {
      const newest = this.alwaysChecked(list);
      if (list.length > LONG_LIST.items && !this.isInView) this.allowance -= list.length;
      const start = (turn % Math.ceil(newest[0] / LONG_LIST.inTurn)) * LONG_LIST.inTurn;
      return newest[0] > 0 ? [[start, start + LONG_LIST.inTurn], newest] : [newest];
    };
    return this.sweep(new Comparison({ spans }));
  }

  /** The same, with no item left for later. */
  findAllMutations(): Mutation[] {
    const found = this.sweep(new Comparison());
    this.hasPutOff = false;
    return found;
  }

  private sweep(comparison: Comparison): Mutation[] {
    const changed = [...this.values].filter(([, { value, part }]) => !comparison.unchanged(value, part));
    return changed.flatMap(([channel, before]) => {
      const isMutated = wasMutated(before);
      const isLate = this.comparison().unchanged(before.value, before.part);
      const value = this.refresh(channel)?.ref;
      return isMutated && value !== undefined && value !== before.ref ? { channel, value, isLate } : [];
    });
  }

  private alwaysChecked({ length }: Snapshot): Span {
    if (this.isThorough || length <= LONG_LIST.items) return [0, length];
    this.hasPutOff = true;
    return [length - LONG_LIST.newest, length];
  }
}

export function wasMutated({ value, part }: Captured): boolean {
  return !new Comparison({ allowNewIds: true }).unchanged(value, part);
}
