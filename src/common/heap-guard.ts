import { getHeapStatistics } from "node:v8";

/** The share of the heap that a recording may fill. Views and the editor need the rest. */
const HEAP_SHARE = 0.5;
/** Probes send small values in batches of about half this length, so the rest of a longer line is one huge value. */
const BATCH_LENGTH = 2_000_000;

/** Tells when a growing recording would exhaust the heap, which the adapter shares with VS Code's extension host. */
export class MemoryWatch {
  /** An upper bound on the memory of the lines so far: 2 bytes a character as text, and 8 more as parsed objects. */
  private bytes = 0;

  take(line: string): void {
    this.bytes += 2 * line.length + 8 * Math.min(line.length, BATCH_LENGTH);
  }

  /** Whether to stop recording. `unfinished` is the part of a line that has not been parsed yet. */
  isFull(unfinished: string): boolean {
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    // The used heap includes garbage and other code's data, so the recording itself must also be large enough to fill
    // it.
    return this.bytes + 4 * unfinished.length > limit && used + 2 * unfinished.length > limit * HEAP_SHARE;
  }
}
