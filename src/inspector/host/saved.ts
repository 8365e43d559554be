import { messageOf } from "../../debugger/errors";
import { Recording } from "../../recording";
import { type Host, notice } from "./host";
import { type RunEditor, RunSubject } from "./run";

export const READING = notice("info", "Reading the recording…");

/** Shows a saved recording from its first superstep on, while `read` is still filling it. */
export async function showSaved(
  host: Host,
  editor: RunEditor,
  read: (recording: Recording) => Promise<void>,
): Promise<void> {
  const recording = new Recording();
  const subject = new RunSubject(recording, editor);
  const stopWaiting = recording.onChange(({ event }) => {
    if (event.type !== "merge") return;
    stopWaiting();
    host.show(subject);
  });
  try {
    await read(recording);
    host.show(subject);
  } catch (error) {
    const advice = "To make a recording, debug a graph and choose Save in the inspector.";
    host.show(notice("error", "This recording cannot be opened", messageOf(error), advice));
  }
}
