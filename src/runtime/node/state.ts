import type { Ref } from "../protocol";
import { EMPTY, readChannel } from "./seam/channels";
import type { Channel } from "./seam/internals";
import type { Captured, Encoder } from "./values/encoder";
import { Comparison, type Part, type Snapshot } from "./values/snapshot";

/** Each step looks inside a long list's newest items and some of the rest in turn, so that its cost stops growing. */
export const LONG_LIST = { items: 1000, newest: 100, inTurn: 400 };

export interface Mutation {
  channel: string;
  value: Ref;
  /** Found in an item that is not checked in every step, so it may have been made in an earlier one. */
  isLate: boolean;
}

/** A run's state channels, each with its value as the debugger last saw it. */
export class State {
  readonly values = new Map<string, Captured>();
  /** Whether some comparison has left items for later. */
  hasPutOff = false;
  private sweeps = 0;

  constructor(
    readonly encoder: Encoder,
    readonly channels: ReadonlyMap<string, Channel>,
    /** The user may look at any stop, so nothing is left for later. */
    private readonly isExact: boolean,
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
    return new Comparison({ looksInto: (list, index) => list !== untouched && this.isAlwaysChecked(list, index) });
  }

  /** The channels whose values were changed in place since they were last sent. `all` leaves no item for later. */
  findMutations(all = false): Mutation[] {
    const turn = this.sweeps++;
    const isDue = ({ length }: Snapshot, index: number) =>
      Math.floor(index / LONG_LIST.inTurn) === turn % Math.ceil(length / LONG_LIST.inTurn);
    const sweep = new Comparison(
      all ? {} : { looksInto: (list, index) => this.isAlwaysChecked(list, index) || isDue(list, index) },
    );
    const changed = [...this.values].filter(([, { value, part }]) => !sweep.unchanged(value, part));
    return changed.flatMap(([channel, before]) => {
      const isMutated = wasMutated(before);
      const isLate = this.comparison().unchanged(before.value, before.part);
      const value = this.refresh(channel)?.ref;
      return isMutated && value !== undefined && value !== before.ref ? { channel, value, isLate } : [];
    });
  }

  private isAlwaysChecked({ length }: Snapshot, index: number): boolean {
    if (this.isExact || length <= LONG_LIST.items || index >= length - LONG_LIST.newest) return true;
    this.hasPutOff = true;
    return false;
  }
}

export function wasMutated({ value, part }: Captured): boolean {
  return !new Comparison({ allowNewIds: true }).unchanged(value, part);
}
