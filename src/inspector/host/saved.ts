import { messageOf } from "../../common/message-of";
import { Recording } from "../../recording";
import { type Host, notice } from "./host";
import { type RunEditor, RunSubject } from "./run";

export const READING = notice("info", "Reading the recording…");

/** In milliseconds. Reading pauses once, or it would starve the requests that the first view is drawn from. */
const TIME_TO_DRAW = 300;

/** Shows a saved recording from its first superstep on, while `read` is still filling it. */
export async function showSaved(
  host: Host,
  editor: RunEditor,
  read: (recording: Recording, afterChunk: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const recording = new Recording();
  const subject = new RunSubject(recording, editor);
  let drawn = Promise.resolve();
  const stopWaiting = recording.onChange(({ event }) => {
    if (event.type !== "merge") return;
    stopWaiting();
    host.show(subject);
    drawn = new Promise((resolve) => setTimeout(resolve, TIME_TO_DRAW));
  });
  try {
    await read(recording, () => drawn);
    host.show(subject);
  } catch (error) {
    const advice = "To make a recording, debug a graph and choose Save in the inspector.";
    host.show(notice("error", "This recording cannot be opened", messageOf(error), advice));
  }
}
