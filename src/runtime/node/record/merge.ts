import type { ChannelMerge, Failure, Ref, Update } from "../../protocol";
import { EMPTY, hasMessagesReducer, mergeKind, readChannel } from "../seam/channels";
import type { Channel } from "../seam/internals";
import { hasBatchReducer, overwriteValue } from "../seam/reducers";
import { isFailure } from "../seam/signals";
import { describeFailure } from "../sources";
import { wasMutated, type Mutation, type State } from "./state";
import type { TaskRecord } from "./tasks";
import type { Captured } from "../values/encoder";
import { Comparison } from "../values/snapshot";

/** Results of LangGraph's messages reducer. All their messages have ids, so that reducer changes none of them again. */
const mergedMessages = new WeakSet<Captured>();

/** The task behind each value. Undefined if writes and values do not match: a guess could blame the wrong node. */
export function writersOf(name: string, values: unknown[], applied: TaskRecord[]): string[] {
  const writes = applied.flatMap(({ id, writes }) =>
    writes.filter(([channel]) => channel === name).map(([, value]) => ({ id, value })),
  );
  const matches =
    writes.length === values.length && writes.every(({ value }, index) => Object.is(value, values[index]));
  return matches ? writes.map(({ id }) => id) : [];
}

/** One entry for each channel, though LangGraph may update one twice in a step. */
export function reportMerges(merges: ChannelMerging[], error: unknown): ChannelMerge[] {
  const failure = isFailure(error) ? describeFailure(error) : undefined;
  const byName = new Map<string, ChannelMerge>();
  for (const merge of merges.flatMap((merge) => merge.report(failure) ?? [])) {
    const first = byName.get(merge.name);
    byName.set(merge.name, first ? { ...merge, old: first.old, updates: first.updates.concat(merge.updates) } : merge);
  }
  return [...byName.values()];
}

/** Follows one call of a channel's `update`. */
export class ChannelMerging {
  /** The writers whose updates the reducer merged by changing its first argument. Absent if it never did. */
  mutatedFor?: string[];
  /** The other channels that hold an object which the reducer changed. */
  sideEffects: Mutation[] = [];
  failed = true;

  private readonly channel: Channel;
  private readonly isMessagesReducer: boolean;
  private readonly old: Ref | undefined;
  /** What the channel holds as the merge starts: the old value, with the changes that nodes made in place. */
  private readonly start: Captured | undefined;
  private readonly updates: Update[];
  private readonly sent: Captured[];
  private current: Captured | undefined;
  private next = 0;

  constructor(
    private readonly state: State,
    readonly name: string,
    values: unknown[],
    writers: (string | undefined)[],
  ) {
    this.channel = state.channels.get(name) as Channel;
    this.isMessagesReducer = hasMessagesReducer(this.channel);
    this.old = state.oldValue(name);
    this.current = this.start = state.values.get(name);
    const comparison = new Comparison();
    // An update is often the old value with a few changes, with or without a reducer.
    this.sent = values.map((value) => state.encoder.capture(value, this.start, comparison));
    this.updates = this.sent.map(({ ref }, index) => ({ task: writers[index], value: ref }));
    const [first] = this.sent;
    if (mergeKind(this.channel) === "each" && !this.start && first && readChannel(this.channel) === EMPTY) {
      this.skip("first-write", first);
    }
  }

  reduced(update: unknown, result: unknown): void {
    const entry = this.updates[this.next];
    if (!entry || !Object.is(update, this.sent[this.next]?.value)) return;
    this.next++;
    const before = this.current;
    // Skipping a second look inside every message halves the cost of recording a conversation.
    const isVerified = before && mergedMessages.has(before) && this.isMessagesReducer;
    const comparison = new Comparison({ verified: isVerified ? before.part : undefined });
    const changed = !isVerified && before && !comparison.unchanged(before.value, before.part) && wasMutated(before);
    this.current = this.state.encoder.capture(result, before, comparison);
    if (this.isMessagesReducer) mergedMessages.add(this.current);
    entry.result = this.current.ref;
    if (changed && this.state.encoder.capture(before.value, before).ref !== before.ref) this.noteMutation([entry]);
  }

  succeeded(): void {
    this.failed = false;
    const kind = mergeKind(this.channel);
    if (kind === "each") this.skipOverwritten();
    else if (kind === "none") this.current = this.sent.at(-1) ?? this.current;
    else if (hasBatchReducer(this.channel)) this.afterBatchReducer();

    const value = readChannel(this.channel);
    const isCurrent = kind !== "batch" && this.current && Object.is(value, this.current.value);
    const result = isCurrent ? this.state.set(this.name, this.current) : this.state.refresh(this.name, this.current);
    if (kind === "none") for (const update of this.updates) update.result = update.value;
    this.current = result;
    if (kind !== "none" && (this.mutatedFor || this.changedAnUpdate()))
      this.sideEffects = this.state.findMutations(this.name);
  }

  /** Returns undefined where LangGraph only told the channel that a step has passed, and it kept its value. */
  report(error: Failure | undefined): ChannelMerge | undefined {
    const { name, old, updates } = this;
    if (this.failed) return { name, old, updates, error: error ?? { name: "Error", message: "" } };
    if (updates.length === 0 && this.current?.ref === this.start?.ref) return undefined;
    // The reducer of a later channel may have changed an object in this one's result.
    return { name, old, updates, result: this.state.values.get(name)?.ref };
  }

  private changedAnUpdate(): boolean {
    const comparison = new Comparison();
    return this.sent.some(({ value, part }) => !comparison.unchanged(value, part));
  }

  private skip(reason: Update["skipped"], written: Captured): void {
    const inner = overwriteValue(written.value);
    this.current = inner === EMPTY ? written : this.state.encoder.capture(inner, this.current);
    const skipped = inner === EMPTY ? reason : "overwrite";
    Object.assign(this.updates[this.next++] as Update, { skipped, result: this.current.ref });
  }

  /** The updates that are left never reached the reducer. */
  private skipOverwritten(): void {
    let overwritten = false;
    for (let written; (written = this.sent[this.next]);) {
      if (overwriteValue(written.value) !== EMPTY) {
        overwritten = true;
        this.skip("overwrite", written);
      } else {
        const skipped = overwritten ? "after-overwrite" : undefined;
        Object.assign(this.updates[this.next++] as Update, { skipped, result: this.current?.ref });
      }
    }
  }

  private afterBatchReducer(): void {
    const isOverwrite = this.sent.map(({ value }) => overwriteValue(value) !== EMPTY);
    if (isOverwrite.includes(true)) {
      this.updates.forEach((update, index) => (update.skipped = isOverwrite[index] ? "overwrite" : "after-overwrite"));
    } else if (this.start && wasMutated(this.start)) {
      this.noteMutation(this.updates);
    }
  }

  private noteMutation(updates: Update[]): void {
    (this.mutatedFor ??= []).push(...updates.flatMap(({ task }) => task ?? []));
  }
}
