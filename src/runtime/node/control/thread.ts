import type { Landmarks } from "../../protocol";

/** What a top-level run shares with its subgraphs. */
export class Thread {
  /** How many of its runs are at a stop. */
  stopped = 0;
  /** How many commands its runs have been given. */
  commands = 0;

  constructor(
    /** The debugger invoked the graph, so no code of the application's is waiting for its interrupts. */
    readonly isDriven: boolean,
    /** Set while the debugger has no use for a boundary but those that it names here. */
    public until: Landmarks | undefined,
  ) {}

  /** Whether a run goes by the place before `nodes` and after writes to `channels` without a stop. */
  passes(nodes: string[] = [], channels: string[] = []): boolean {
    const { until } = this;
    if (!until || this.stopped > 0) return false;
    return !until.nodes.some((node) => nodes.includes(node)) && !until.channels.some((name) => channels.includes(name));
  }
}
