import type { Failure, ProbeEvent, Ref } from "../../../protocol";
import { byMergeOrder, type CheckpointView, type StoredCheckpoint, type StoredEvent } from "../../../stored-protocol";
import type { Connection } from "../../connection";
import type { Pregel } from "../../seam/internals";
import { graphName, graphShape } from "../../seam/shape";
import * as stored from "../../seam/stored";
import { describeFailure } from "../../sources";
import { type Captured, Encoder } from "../../values/encoder";
import { type Checkpoints, nodesOn, type Read } from "./checkpoints";
import type { Row } from "./databases";

/** Sends checkpoints as the graphs that wrote them read them. */
export class Sender {
  private readonly encoder: Encoder;
  private readonly numbers = new Map<Pregel, number>();
  /** What each channel of a namespace held last, which its next value probably grew from. */
  private readonly previous = new Map<string, Captured>();
  /** By checkpoint, for the graphs that have a delta channel. */
  private readonly reads = new Map<string | null, Read>();

  constructor(
    private readonly connection: Connection,
    private readonly checkpoints: Checkpoints,
    private readonly name: string,
    private readonly sendsState: boolean,
  ) {
    this.encoder = new Encoder((json) => connection.sendNode(json));
  }

  async sendAll(rows: Row[]): Promise<void> {
    const parents = new Set(rows.map(({ parent }) => parent));
    const foreign = new Set(rows.filter(({ type }) => type?.startsWith("msgpack")).map(({ thread }) => thread));
    for (const thread of foreign) this.send({ type: "foreignThread", thread });
    for (const row of rows) {
      if (foreign.has(row.thread)) continue;
      this.send({ type: "checkpoint", ...(await this.describe(row, !parents.has(row.id))) });
    }
    this.send({ type: "complete" });
    this.connection.flush();
  }

  private async describe(row: Row, isLast: boolean): Promise<StoredCheckpoint> {
    const graph = await this.checkpoints.graphOf(row);
    const saved = await this.checkpoints.load(row);
    const { checkpoint, metadata, pendingWrites: writes = [] } = saved;
    const sends = stored.sendsIn(checkpoint);
    const { from, restored } = await this.originOf(graph, row, saved);
    const read = await this.read(graph, saved, from);
    if (graph && stored.hasDeltaChannel(graph)) this.reads.set(row.id, read);
    const described: StoredCheckpoint = {
      thread: row.thread,
      namespace: row.namespace,
      id: row.id,
      parent: row.parent ?? undefined,
      graph: graph && this.numberOf(graph, row.namespace),
      source: metadata?.source ?? "loop",
      step: metadata?.step ?? -1,
      time: checkpoint.ts,
      parents: metadata?.parents ?? {},
      nodes: stored.nodesIn(checkpoint),
      channels: Object.keys(checkpoint.channel_versions),
      filled: Object.keys(checkpoint.channel_values),
      resumeMark: stored.resumeMarkOf(checkpoint),
      sends: sends.length > 0 ? this.ref(sends) : undefined,
      writes: writes.map(([task, channel, value]) => [task, channel, this.ref(value)]),
      restored: restored && this.view(row, restored).state,
      view: this.view(row, read),
      refusal: read.refusal,
    };
    const stopped = new Set(
      writes.flatMap(([task, name]) => ([stored.INTERRUPT, stored.ERROR].includes(name) ? task : [])),
    );
    const kept = writes.filter(([task, channel]) => !stopped.has(task) && channel !== stored.RESUME);
    const finished = kept.filter(([task]) => task !== stored.NULL_TASK);
    // A reducer may change its arguments, and values are shared between checkpoints.
    const after = async (pendingWrites: stored.PendingWrite[], mergesWrites: boolean, origin?: stored.Origin) =>
      this.view(
        row,
        await this.checkpoints.read(graph, stored.copyPlain({ ...saved, pendingWrites }), mergesWrites, origin),
      );
    try {
      if (graph && kept.length > finished.length) described.afterCommand = await after(kept, false);
      if (graph && finished.length > 0 && (isLast || stopped.size > 0)) {
        described.afterFinished = await after(isLast ? kept : finished, true, from);
      }
    } catch (error) {
      described.mergeError = failureOf(error);
    }
    return described;
  }

  /**
   * The SQLite saver replays a delta channel's parallel writes in the order of their tasks' ids. A run has them in
   * merge order, and gets the saver's order only for what it restores as it starts.
   */
  private async originOf(
    graph: Pregel | undefined,
    row: Row,
    saved: stored.Saved,
  ): Promise<{ from?: stored.Origin; restored?: Read }> {
    const before = this.reads.get(row.parent);
    const { source, step = 0 } = saved.metadata ?? {};
    if (!graph || !before || (source !== "loop" && source !== "update")) return {};
    const parent = await this.checkpoints.load({ ...row, id: row.parent! });
    const isNext = source === "loop" && step - 1 === parent.metadata?.step;
    const isSameRun = isNext && stored.resumeMarkOf(parent.checkpoint) === stored.resumeMarkOf(saved.checkpoint);
    const restored = isSameRun ? undefined : await this.read(graph, parent);
    if (!isNext) return { restored };
    const order = [stored.NULL_TASK, ...before.tasks.toSorted(byMergeOrder).map(({ id }) => id)];
    const places = new Map(order.map((id, place) => [id, place]));
    const placeOf = ([task]: stored.PendingWrite): number => places.get(task) ?? order.length;
    const writes = (parent.pendingWrites ?? []).toSorted((a, b) => placeOf(a) - placeOf(b));
    return { restored, from: { values: new Map((restored ?? before).values), writes } };
  }

  /** Today's schema may refuse the stored state, which may be the very fault that the user is looking for. */
  private read(graph: Pregel | undefined, saved: stored.Saved, from?: stored.Origin): Promise<Read> {
    const bare = { ...saved, pendingWrites: [] };
    return this.checkpoints.read(graph, bare, false, from).catch(async (error: unknown) => ({
      ...(await this.checkpoints.read(undefined, bare)),
      refusal: failureOf(error),
    }));
  }

  private view({ namespace }: Row, { values, tasks }: Read): CheckpointView {
    const state = values.map(([name, value]): [string, Ref] => {
      if (!this.sendsState) return [name, null];
      const place = `${namespace} ${name}`;
      const captured = this.encoder.capture(value, this.previous.get(place));
      this.previous.set(place, captured);
      return [name, captured.ref];
    });
    return { state, tasks };
  }

  private numberOf(graph: Pregel, namespace: string): number {
    if (!this.numbers.has(graph)) {
      this.numbers.set(graph, this.numbers.size + 1);
      const shape = graphShape(graph, namespace ? (graphName(graph) ?? nodesOn(namespace).at(-1)!) : this.name);
      this.send({ type: "storedGraph", graph: this.numbers.size, shape, ...stored.staticInterrupts(graph) });
    }
    return this.numbers.get(graph)!;
  }

  private ref(value: unknown): Ref {
    return this.encoder.capture(value).ref;
  }

  private send(event: StoredEvent): void {
    this.connection.send(event as ProbeEvent);
  }
}

/** Without its stack, which is that of this reading and not of the stored run. */
function failureOf(error: unknown): Failure {
  const { name, message } = describeFailure(error);
  return { name, message };
}
