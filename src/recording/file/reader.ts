import fs from "node:fs";
import { describeError } from "../../common/errors";
import { RecordingError } from "../model";
import { Recording } from "../recording";
import { RecordingDecoder } from "./decoder";

/** Small enough that a view of the steps read so far is served between chunks. */
const CHUNK_BYTES = 1 << 18;

/** Throws RecordingError with a message for the user. A file that is merely cut off opens, with `cutOff` set. */
export async function readRecording(file: string, folders?: string[]): Promise<Recording> {
  const recording = new Recording();
  await readInto(recording, file, undefined, folders);
  return recording;
}

/**
 * Reads `file` into a recording that may have listeners. `afterChunk` lets them hold the reading up. The project of a
 * file that was moved is also looked for in `folders`.
 */
export async function readInto(
  recording: Recording,
  file: string,
  afterChunk?: () => Promise<void>,
  folders = [process.cwd()],
): Promise<void> {
  const decoder = new RecordingDecoder(recording, file, folders);
  for await (const chunk of chunksOf(file)) {
    decoder.push(chunk);
    await afterChunk?.();
  }
  decoder.end();
}

async function* chunksOf(file: string): AsyncGenerator<Uint8Array> {
  try {
    yield* fs.createReadStream(file, { highWaterMark: CHUNK_BYTES });
  } catch (error) {
    throw new RecordingError(`Cannot read the recording ${file}: ${describeError(error)}.`, { cause: error });
  }
}
