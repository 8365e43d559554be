import type { Ref } from "../runtime/protocol";
import type { Edit, HistoryEntry, Run, State, Step } from "./model";

/** The changes to each channel of one run. A state is looked up from them, never stored. */
export class Timeline {
  private readonly channels = new Map<string, HistoryEntry[]>();

  constructor(private readonly run: Run) {
    for (const { name } of run.graph.channels) this.channels.set(name, []);
    for (const [name, value] of run.initial) this.channels.set(name, [{ kind: "initial", run, nodes: [], value }]);
  }

  changes(channel: string): readonly HistoryEntry[] {
    return this.channels.get(channel) ?? [];
  }

  record(
    kind: HistoryEntry["kind"],
    step: Step | undefined,
    channel: string,
    value: Ref | undefined,
    nodes: string[],
  ): void {
    const changes = this.channels.get(channel) ?? [];
    this.channels.set(channel, changes);
    changes.push({ kind, run: this.run, step, nodes, old: changes.at(-1)?.value, value });
  }

  edit(channel: string, value: Ref): Step | undefined {
    const step = this.run.steps.findLast(({ status }) => status !== "planned");
    const edit: Edit = { channel, old: this.changes(channel).at(-1)?.value, value };
    this.run.edits.push(edit);
    step?.edits.push(edit);
    this.record("edit", step, channel, value, []);
    return step;
  }

  /** The last change to `channel` before the step at `index`. */
  before(channel: string, index: number): HistoryEntry | undefined {
    const changes = this.changes(channel);
    let [low, high] = [0, changes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((changes[middle]!.step?.index ?? -1) < index) low = middle + 1;
      else high = middle;
    }
    return changes[low - 1];
  }

  /** The state before the step at `index`, with `overlay` on top. */
  state(index: number, overlay?: State): State {
    const state = new Map<string, Ref>();
    for (const name of this.channels.keys()) {
      const value = overlay?.has(name) ? overlay.get(name) : this.before(name, index)?.value;
      if (value !== undefined) state.set(name, value);
    }
    return state;
  }
}
