import type { Ref } from "../../protocol";
import { EMPTY, readChannel } from "../seam/channels";
import type { Channel } from "../seam/internals";
import type { Captured, Encoder } from "../values/encoder";
import { Comparison } from "../values/snapshot";

export interface Mutation {
  channel: string;
  value: Ref;
}

/** A run's state channels, each with its value as the debugger last saw it. */
export class State {
  readonly values = new Map<string, Captured>();
  private atStepStart = new Map<string, Ref>();

  constructor(
    readonly encoder: Encoder,
    readonly channels: ReadonlyMap<string, Channel>,
  ) {}

  has(name: string): boolean {
    return this.channels.has(name);
  }

  /** Sends the channel's present value. Returns undefined if it is empty. */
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
    // A Command that is given as input is merged before any superstep is planned.
    this.startStep();
    return [...this.atStepStart];
  }

  /** A superstep is planned, and none of its nodes has run yet. */
  startStep(): void {
    this.atStepStart = new Map([...this.values].map(([name, { ref }]) => [name, ref]));
  }

  /** The value before the superstep's nodes ran, whatever they have done to it since. */
  oldValue(name: string): Ref | undefined {
    return this.atStepStart.get(name);
  }

  /** Compares every channel but `except` with what was sent, and sends those that have changed in place. */
  findMutations(except?: string): Mutation[] {
    const comparison = new Comparison();
    const changed = [...this.values].filter(
      ([name, { value, part }]) => name !== except && !comparison.unchanged(value, part),
    );
    return changed.flatMap(([channel, before]) => {
      const value = this.refresh(channel, before, comparison)?.ref;
      return value !== undefined && value !== before.ref && wasMutated(before) ? { channel, value } : [];
    });
  }
}

export function wasMutated({ value, part }: Captured): boolean {
  return !new Comparison({ allowNewIds: true }).unchanged(value, part);
}
