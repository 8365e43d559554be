// Records each update of a channel, and each call of its reducer.
import type { Run } from "../record/run";
import type { Channel } from "../seam/internals";
import { override } from "./observe";

export function hookChannel(run: Run, name: string, channel: Channel): void {
  if (typeof channel.update !== "function") return;
  const update = channel.update.bind(channel);
  override(channel, "update", (values) => {
    const merge = run.guard(() => run.channelUpdating(name, values));
    if (!merge) return update(values);
    const { operator } = channel;
    if (operator) {
      channel.operator = (old, incoming) => {
        const result = operator.call(channel, old, incoming);
        run.guard(() => merge.reduced(incoming, result));
        return result;
      };
    }
    try {
      const updated = update(values);
      run.guard(() => merge.succeeded());
      return updated;
    } finally {
      if (operator) channel.operator = operator;
    }
  });

  if (!run.state.has(name)) return;
  // A router reads a copy of the channel with its node's writes merged, and a failure there never reaches the real one.
  const copy = channel.fromCheckpoint.bind(channel);
  override(channel, "fromCheckpoint", (checkpoint) => {
    const preview = copy(checkpoint);
    const updatePreview = preview.update.bind(preview);
    preview.update = (values) => {
      let failed = true;
      try {
        const updated = updatePreview(values);
        failed = false;
        return updated;
      } finally {
        if (failed) run.guard(() => run.previewFailed(name, values));
      }
    };
    return preview;
  });
}
