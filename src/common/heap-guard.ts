import { getHeapStatistics } from "node:v8";

/** The rest is for views. */
const HEAP_SHARE = 0.5;
/** Probes send small values in batches of about half this length, so the rest of a longer line is one huge value. */
const BATCH_LENGTH = 2_000_000;

/** Watches a source of JSON lines that are kept. A process that runs out of memory dies, and in an editor it is not ours. */
export class MemoryWatch {
  /** The most that the lines so far can take. */
  private bytes = 0;

  take(line: string): void {
    this.bytes += 2 * line.length + 8 * Math.min(line.length, BATCH_LENGTH);
  }

  /** Whether to stop, with `unfinished` still to be parsed. */
  isFull(unfinished: string): boolean {
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    // What is used includes garbage and others' data, so a source that is too small to fill the heap is never stopped.
    return this.bytes + 4 * unfinished.length > limit && used + 2 * unfinished.length > limit * HEAP_SHARE;
  }
}
