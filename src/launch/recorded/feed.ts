// Joins a launch to its recording, and to the recording that it replays.
import { type Connection, Recording, RecordingError } from "../../recording";
import { readInto } from "../../recording/file/reader";
import { variablesOf } from "../../recording/redaction";
import type { Replay } from "../../replay";
import type { ProbeConnection } from "../socket/connection";

/** Records the events of `probe`, and has `replay` answer its questions. */
export function feed(
  recording: Recording,
  probe: ProbeConnection,
  warn: (message: string) => void,
  replay?: Replay,
): Connection {
  const connection = recording.connect();
  probe.on("close", () => connection.close());
  probe.on("event", (event) => {
    try {
      connection.accept(event);
      replay?.take(event, connection, probe);
    } catch (error) {
      if (!(error instanceof RecordingError)) throw error;
      probe.removeAllListeners("event");
      const message = `Process ${probe.hello.pid} is no longer recorded: ${error.message}`;
      // Its next call would wait for an answer for ever.
      if (replay) replay.halt(message);
      else warn(message);
    }
  });
  return connection;
}

/** Throws RecordingError. The project of a file that was moved is also looked for in `folders`. */
export async function readForReplay(file: string, folders?: string[]): Promise<Recording> {
  const source = new Recording();
  // A file that was saved with its secrets is quoted where a request differs.
  source.environment.push(...variablesOf(process.env));
  await readInto(source, file, undefined, folders);
  return source;
}
