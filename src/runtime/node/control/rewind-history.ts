import type { Run } from "../record/run";
import type { Causes } from "../seam/causes";
import { writeChannel } from "../seam/channels";
import type { Channel, SteerableLoop } from "../seam/internals";
import { bookmark, rewind, unsafeSaver, type Bookmark } from "../seam/steering";
import { notRestored } from "../values/not-restored";
import { restore, Snapshot, type Part } from "../values/snapshot";

/**
 * How many of a run's latest stops it can go back to. `most` bounds the bookmarks of an endless run. A large object or
 * text that changes in every step is kept anew for each, so there are fewer stops once they pass `weight`, counted in
 * entries of about 64 bytes: 64 MB of the program's heap. `least` keeps the steps that one is most likely to repeat.
 */
const KEPT = { most: 2000, least: 20, weight: 1_000_000 };

interface Stop {
  mark: Bookmark;
  causes: Causes;
  weight: number;
  values: Map<string, { part: Part; revive: () => unknown }>;
}

/** The stops that a live run can be taken back to, by the step that was merged just before each. */
export class History {
  private readonly stops = new Map<number, Stop>();
  private weight = 0;

  constructor(
    private readonly run: Run,
    private readonly loop: SteerableLoop,
  ) {}

  keep(): void {
    const mark = bookmark(this.loop);
    const values: Stop["values"] = new Map();
    const { step } = mark;
    const previous = this.stops.get(step - 1);
    let weight = 0;
    for (const [name, { value, part }] of this.run.state.values) {
      // A growing list is a new array in every step, while its snapshots share their items. So let the array go.
      const isRebuilt = isWholeList(part) && writeChannel(mark.channels[name] as Channel, []);
      values.set(name, { part, revive: isRebuilt ? rebuilding(part) : keeping(value) });
      if (!this.run.written.includes(name) || sharesItems(part, previous?.values.get(name)?.part)) continue;
      weight += typeof value === "string" ? value.length >> 6 : part instanceof Snapshot ? part.length : 0;
    }
    this.forget(step);
    this.stops.set(step, { mark, causes: this.run.causes, weight, values });
    this.weight += weight;
    while (this.stops.size > (this.weight > KEPT.weight ? KEPT.least : KEPT.most)) {
      this.forget(this.stops.keys().next().value!);
    }
  }

  /** Returns the values that could not be restored. Throws the reason if the run cannot go back. */
  goBackTo(step: number): string[] {
    const saver = unsafeSaver(this.loop);
    if (saver) {
      throw new Error(
        `Running again would add a fork to the thread stored by ${saver}, and Superstep does not know that to be safe. ` +
          "Debug with MemorySaver, SqliteSaver, PostgresSaver or no checkpointer.",
      );
    }
    const stop = this.stops.get(step);
    if (!stop) {
      throw new Error(
        `This run has no stop after superstep ${step} to go back to. It keeps its last ${this.stops.size}.`,
      );
    }
    for (const later of this.stops.keys()) if (later > step) this.forget(later);
    this.run.causes = stop.causes;
    const unrestored: string[] = [];
    rewind(this.loop, stop.mark, (write) => {
      for (const [name, { part, revive }] of stop.values) {
        const value = revive();
        restore(value, part);
        unrestored.push(...notRestored(name, value, part));
        write(name, value);
      }
    });
    return unrestored;
  }

  private forget(step: number): void {
    this.weight -= this.stops.get(step)?.weight ?? 0;
    this.stops.delete(step);
  }
}

function isWholeList(part: Part): part is Snapshot {
  return part instanceof Snapshot && part.container.form === "list" && !part.container.type && part.reusable;
}

/** The snapshots of a list that was only appended to share one array. A queue or a prepend needs a copy for each. */
function sharesItems(part: Part, earlier: Part | undefined): boolean {
  return part instanceof Snapshot && earlier instanceof Snapshot && part.held === earlier.held;
}

const rebuilding = (list: Snapshot) => () => list.held.slice(0, list.length);
const keeping = (value: unknown) => () => value;
