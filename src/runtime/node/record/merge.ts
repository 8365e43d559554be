import type { ChannelMerge, Failure, Update } from "../../protocol";
import { EMPTY, hasMessagesReducer, mergeKind, readChannel } from "../seam/channels";
import type { Channel } from "../seam/internals";
import { isFailure } from "../seam/signals";
import { describeFailure } from "../sources";
import { wasMutated, type State } from "./state";
import type { TaskRecord } from "./tasks";
import type { Captured } from "../values/encoder";
import { field } from "../values/reflect";

const OVERWRITE = "__overwrite__";

/** The value inside an `Overwrite`, or `EMPTY` if `update` is none. */
function overwriteValue(update: unknown): unknown {
  if (field(update, "type") === OVERWRITE) return field(update, "value");
  return field(update, OVERWRITE) === undefined ? EMPTY : field(update, OVERWRITE);
}

/** The task behind each value. Nothing if the writes do not match the values, since a guess could blame the wrong node. */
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
  failed = true;

  private readonly channel: Channel;
  private readonly keepsItems: boolean;
  private readonly old: Captured | undefined;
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
    this.keepsItems = hasMessagesReducer(this.channel);
    this.current = this.old = state.values.get(name);
    const comparison = state.comparison();
    const replaces = mergeKind(this.channel) === "none";
    this.sent = values.map((value) => state.encoder.capture(value, replaces ? this.old : undefined, comparison));
    this.updates = this.sent.map(({ ref }, index) => ({ task: writers[index], value: ref }));
    const [first] = this.sent;
    if (mergeKind(this.channel) === "each" && !this.old && first && readChannel(this.channel) === EMPTY) {
      this.skip("first-write", first);
    }
  }

  reduced(update: unknown, result: unknown): void {
    const entry = this.updates[this.next];
    if (!entry || !Object.is(update, this.sent[this.next]?.value)) return;
    this.next++;
    const before = this.current;
    // An update that became the value is not trusted: its messages are yet to be given their ids.
    const isTrusted = this.keepsItems && !this.updates[0]?.skipped;
    const comparison = this.state.comparison(isTrusted ? before?.part : undefined);
    const changed = !isTrusted && before && !comparison.unchanged(before.value, before.part) && wasMutated(before);
    this.current = this.state.encoder.capture(result, before, comparison);
    entry.result = this.current.ref;
    if (changed && this.state.encoder.capture(before.value, before).ref !== before.ref) this.noteMutation([entry]);
  }

  succeeded(): void {
    this.failed = false;
    const kind = mergeKind(this.channel);
    if (kind === "each") this.skipOverwritten();
    else if (kind === "none") this.current = this.sent.at(-1) ?? this.current;
    else if (this.channel.reducer) this.afterBatchReducer();

    const value = readChannel(this.channel);
    const isCurrent = kind !== "batch" && this.current && Object.is(value, this.current.value);
    const result = isCurrent
      ? this.state.set(this.name, this.current)
      : this.state.refresh(this.name, this.current, this.state.comparison());
    if (kind === "none") for (const update of this.updates) update.result = update.value;
    this.current = result;
  }

  /** Nothing where LangGraph only told the channel that a step has passed, and it kept its value. */
  report(error: Failure | undefined): ChannelMerge | undefined {
    const { name, updates } = this;
    if (this.failed) return { name, old: this.old?.ref, updates, error: error ?? { name: "Error", message: "" } };
    if (updates.length === 0 && this.current?.ref === this.old?.ref) return undefined;
    return { name, old: this.old?.ref, updates, result: this.current?.ref };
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
    } else if (this.old && !this.state.comparison().unchanged(this.old.value, this.old.part) && wasMutated(this.old)) {
      this.noteMutation(this.updates);
    }
  }

  private noteMutation(updates: Update[]): void {
    (this.mutatedFor ??= []).push(...updates.flatMap(({ task }) => task ?? []));
  }
}
