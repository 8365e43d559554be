import fs from "node:fs";
import { describeError } from "../../common/errors";
import { RecordingError } from "../model";
import type { Recording } from "../recording";
import { FOOTER, HEADER } from "./format";

const FLUSH_LENGTH = 1 << 20;

export interface RecordingWriter {
  /** Finishes the file. Throws RecordingError if any of it could not be written. */
  close(): void;
}

/**
 * Writes what `recording` holds to `file`, and then each event as it comes, so that a crash loses next to nothing.
 * Throws RecordingError at once if the file cannot be begun.
 */
export function streamRecording(recording: Recording, file: string): RecordingWriter {
  // State may hold secrets, so the file is for its owner alone.
  const descriptor = attempt(file, () => fs.openSync(file, "w", 0o600));
  let pending = "";
  let scheduled: NodeJS.Immediate | undefined;
  let failure: RecordingError | undefined;

  function flush(): void {
    clearImmediate(scheduled);
    scheduled = undefined;
    try {
      if (!failure) fs.writeFileSync(descriptor, pending);
    } catch (error) {
      failure = cannotWrite(file, error);
    }
    pending = "";
  }

  function write(line: object): void {
    pending += `${JSON.stringify(line)}\n`;
    if (pending.length > FLUSH_LENGTH) flush();
    else scheduled ??= setImmediate(flush);
  }

  write(HEADER);
  flush();
  if (failure) {
    fs.closeSync(descriptor);
    throw failure;
  }
  recording.events.forEach(write);
  const stop = recording.onChange(({ event }) => write(event));
  return {
    close() {
      stop();
      if (!recording.cutOff) write(FOOTER);
      flush();
      fs.closeSync(descriptor);
      if (failure) throw failure;
    },
  };
}

/** Writes what `recording` holds now. If that fails, it throws RecordingError and an earlier `file` is left as it was. */
export function saveRecording(recording: Recording, file: string): string {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    streamRecording(recording, draft).close();
    fs.renameSync(draft, file);
    return "State may hold secrets or personal data: look through a recording before you share it.";
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw cannotWrite(file, error instanceof RecordingError ? error.cause : error);
  }
}

function attempt<Result>(file: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

function cannotWrite(file: string, cause: unknown): RecordingError {
  return new RecordingError(`Cannot write the recording ${file}: ${describeError(cause)}.`, { cause });
}
