import type { Ref } from "../protocol";
import { EMPTY, readChannel } from "./seam/channels";
import type { Channel } from "./seam/internals";
import type { Captured, Encoder } from "./values/encoder";
import { Comparison } from "./values/snapshot";

/** A run's state channels, each with its value as the debugger last saw it. */
export class State {
  readonly values = new Map<string, Captured>();

  constructor(
    readonly encoder: Encoder,
    readonly channels: ReadonlyMap<string, Channel>,
  ) {}

  has(name: string): boolean {
    return this.channels.has(name);
  }

  /** Sends the channel's present value. Nothing if it is empty. */
  refresh(name: string, before = this.values.get(name)): Captured | undefined {
    const value = readChannel(this.channels.get(name) as Channel);
    return this.set(name, value === EMPTY ? undefined : this.encoder.capture(value, before));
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

  /** The channels whose values were changed in place since they were last sent, with what they hold now. */
  findMutations(): [string, Ref][] {
    const comparison = new Comparison();
    const changed = [...this.values].filter(([, { value, part }]) => !comparison.unchanged(value, part));
    const mutated = changed.filter(([, before]) => wasMutated(before));
    for (const [name] of changed) this.refresh(name);
    return mutated.flatMap(([name, before]): [string, Ref][] => {
      const now = this.values.get(name);
      return now && now.ref !== before.ref ? [[name, now.ref]] : [];
    });
  }
}

export function wasMutated({ value, part }: Captured): boolean {
  return !new Comparison(true).unchanged(value, part);
}
