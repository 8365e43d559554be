import type { Failure } from "../../../protocol";
import type { CheckpointKey, CheckpointView, CopiedCheckpoint } from "../../../stored-protocol";
import { stateChannels } from "../../seam/channels";
import type { Pregel } from "../../seam/internals";
import * as stored from "../../seam/stored";
import { CannotRead } from "./databases";

export interface Read {
  values: [string, unknown][];
  tasks: CheckpointView["tasks"];
  refusal?: Failure;
}

/** The checkpoints of one database, each with the graph or subgraph that it belongs to. */
export class Checkpoints {
  private readonly graphs = new Map<string, Pregel | undefined>();

  constructor(
    private readonly root: Pregel,
    private readonly saver: stored.Saver,
    private readonly library: stored.GraphLibrary,
  ) {
    // A delta channel's value is made from all of a checkpoint's ancestors, which would be read again for each.
    const read = saver.getTuple.bind(saver);
    const cache = new Map<string, ReturnType<typeof read>>();
    saver.getTuple = (config) => {
      const { checkpoint_ns, checkpoint_id } = config.configurable;
      if (!checkpoint_id) return read(config);
      const key = `${checkpoint_id} ${config.configurable.thread_id} ${checkpoint_ns}`;
      if (!cache.has(key)) cache.set(key, read(config));
      return cache.get(key)!;
    };
  }

  /** Without `id`, the namespace's latest. */
  async load({ thread, namespace, id }: Omit<CheckpointKey, "id"> & { id?: string }): Promise<stored.Saved> {
    const configurable = { thread_id: thread, checkpoint_ns: namespace, checkpoint_id: id };
    const saved = await this.saver.getTuple({ configurable }).catch((error: unknown) => {
      throw new CannotRead("checkpoint", error);
    });
    if (!saved) throw new CannotRead("checkpoint", `${id} has been deleted`);
    return saved;
  }

  /** LangGraph knows of a subgraph only if it is a node, or is listed in a node's `subgraphs`. */
  async graphOf({ thread, namespace }: CheckpointKey): Promise<Pregel | undefined> {
    if (!namespace) return this.root;
    if (!this.graphs.has(namespace)) {
      const declared = stored.subgraphAt(this.root, nodesOn(namespace).join("|"));
      const fits = declared && stored.fits(declared, (await this.load({ thread, namespace })).checkpoint);
      this.graphs.set(namespace, fits ? declared : undefined);
    }
    return this.graphs.get(namespace);
  }

  /** The state's values, those of delta channels included, and the next tasks. With no graph, the values as stored. */
  async read(
    graph: Pregel | undefined,
    saved: stored.Saved,
    mergesWrites = false,
    from?: stored.Origin,
  ): Promise<Read> {
    const reader = graph ?? stored.standInFor(saved.checkpoint, this.library);
    const { values, tasks } = await stored.snapshotOf(reader, this.saver, saved, mergesWrites, from);
    if (!graph) return { values: Object.entries(saved.checkpoint.channel_values), tasks };
    const all = values ?? saved.checkpoint.channel_values;
    return { values: stateChannels(graph).flatMap((name) => (name in all ? [[name, all[name]]] : [])), tasks };
  }

  /** Each copy is the only checkpoint of its namespace, so it is given the values that its ancestors held for it. */
  async copy(wanted: CopiedCheckpoint[], memory: stored.Saver): Promise<void> {
    for (const key of wanted) {
      const saved = await this.load(key);
      const { values } = await this.read(await this.graphOf(key), { ...saved, pendingWrites: [] });
      const written = values.filter(([name]) => name in saved.checkpoint.channel_versions);
      const channel_values = { ...Object.fromEntries(written), ...saved.checkpoint.channel_values };
      const where = { configurable: { thread_id: key.thread, checkpoint_ns: key.namespace } };
      const checkpoint = { ...saved.checkpoint, channel_values };
      const config = await memory.put(where, checkpoint, saved.metadata, checkpoint.channel_versions);
      const stops = [stored.INTERRUPT, stored.ERROR, stored.RESUME];
      for (const kept of key.keep) {
        const writes = (saved.pendingWrites ?? []).filter(([task, name]) => task === kept && !stops.includes(name));
        await memory.putWrites(
          config,
          writes.map(([, channel, value]) => [channel, value]),
          kept,
        );
      }
    }
  }
}

/** The nodes that lead to a subgraph. A namespace also has their tasks' ids, and numbers for a node's further calls. */
export function nodesOn(namespace: string): string[] {
  return namespace.split("|").flatMap((part) => (/^\d+$/.test(part) ? [] : part.split(":")[0]!));
}
