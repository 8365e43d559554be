import { messageOf } from "../../common/message-of";
import { Recording } from "../../recording";
import { type Host, notice } from "./host";
import { type RunEditor, RunSubject } from "./run";

export const READING = notice("info", "Reading the recording…");

/** Reading pauses once for this many milliseconds, enough for the page to ask for and draw its first view. */
const FIRST_DRAW_MILLISECONDS = 300;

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
    drawn = new Promise((resolve) => setTimeout(resolve, FIRST_DRAW_MILLISECONDS));
  });
  try {
    await read(recording, () => drawn);
    host.show(subject);
  } catch (error) {
    const advice = "To make a recording, debug a graph and choose Save in the inspector.";
    host.show(notice("error", "This recording cannot be opened", messageOf(error), advice));
  }
}
