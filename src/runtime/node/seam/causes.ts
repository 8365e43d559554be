import type { Cause, ProbeEvent } from "../../protocol";
import { BRANCH, PULL, START, type Seam, type Task } from "./internals";
import type { Destination } from "./outcome";

type Joins = Extract<ProbeEvent, { type: "plan" }>["joins"];

/** Why nodes are waiting to run. An instance never changes, so a rewind can go back to an earlier one. */
export class Causes {
  constructor(
    private readonly seam: Seam,
    /** A deferred node's causes stay here until it has run. */
    private readonly waiting = new Map<string, Cause[]>(),
    /** Absent until this run has merged a step. */
    private readonly senders?: string[],
  ) {}

  /** `finished` is in the order applied, which is also the order of the Sends. */
  after(finished: { task: Task; destinations: Destination[] }[]): Causes {
    const waiting = new Map(this.waiting);
    const senders: string[] = [];
    const add = (node: string, kind: Cause["kind"], from: string) => {
      const causes = waiting.get(node) ?? [];
      if (causes.some((cause) => cause.kind === kind && cause.from[0] === from)) return;
      waiting.set(node, [...causes, { kind, from: [from] }]);
    };
    for (const { task } of finished) if (task.path?.[0] === PULL) waiting.delete(task.name);
    for (const { task, destinations } of finished) {
      for (const [channel, value] of task.writes) {
        if (value === null && channel.startsWith(BRANCH)) add(channel.slice(BRANCH.length), "edge", task.name);
      }
      for (const { node, by, parent } of destinations) {
        if (parent) continue;
        if (by === "send") senders.push(task.name);
        else add(node, by, task.name);
      }
    }
    return new Causes(this.seam, waiting, senders);
  }

  of({ name, path }: Task): Cause[] {
    if (path?.[0] !== PULL) {
      const sender = this.senders?.[Number(path?.[1])];
      return [{ kind: "send", from: sender === undefined ? [] : [sender] }];
    }
    if (name === START || !this.seam.pregel.builder) return [{ kind: "input", from: [] }];
    const joined = this.joins().filter((join) => join.node === name && join.waiting.length === 0);
    const causes = [
      ...(this.waiting.get(name) ?? []),
      ...joined.map(({ seen }): Cause => ({ kind: "join", from: seen })),
    ];
    return causes.length > 0 ? causes : [{ kind: this.senders ? "edge" : "resume", from: [] }];
  }

  /** The joins that some of their sources have reached, and others not yet. */
  openJoins(): Joins {
    return this.joins().filter(({ seen, waiting }) => seen.length > 0 && waiting.length > 0);
  }

  private joins(): Joins {
    return [...(this.seam.pregel.builder?.waitingEdges ?? [])].map(([sources, node]) => {
      const seen = this.seam.loop.channels[`join:${sources.join("+")}:${node}`]?.seen;
      return {
        node,
        seen: sources.filter((source) => seen?.has(source)),
        waiting: sources.filter((source) => !seen?.has(source)),
      };
    });
  }
}
