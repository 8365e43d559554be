import type { Host } from "./host";
import type { Graph } from "./model";

/** Reads the graphs that source files construct. */
export class GraphReader {
  constructor(private readonly host: Host) {}

  /** One graph for each `StateGraph` construction in `file`. Quick for a file that never mentions one. */
  graphsIn(file: string): Promise<Graph[]> {
    return Promise.reject(new Error(`No front end reads ${file}: ${this.host.isFile(file)}`));
  }

  /** Forgets `file`, which was changed, created or deleted, and returns the files whose graphs may now differ. */
  invalidate(file: string): string[] {
    return [file];
  }
}
