import { tryJson } from "../values/json";
import { MemoryWatch } from "../../common/heap-guard";
import { RecordingError } from "../model";
import type { Recording } from "../recording";
import { FOOTER, FORMAT_VERSION, HEADER } from "./format";
import { ProjectFinder } from "./source-paths";

/** A first line longer than this is no header, so a large file of another kind is refused at once. */
const MAX_HEADER_LENGTH = 4096;
/** Safely below the longest string that V8 can make, which is 537 million characters. */
const MAX_LINE_LENGTH = 400_000_000;

/** Turns a file's bytes into events for `recording`, a chunk at a time. `name` is the file's path. Its project is also looked for in `folders`. */
export class RecordingDecoder {
  private readonly text = new TextDecoder();
  private readonly memory = new MemoryWatch();
  private readonly connection;
  private expecting: "header" | "event" | "nothing" = "header";
  private unfinished = "";
  private lineNumber = 0;
  private finder?: ProjectFinder;

  constructor(
    private readonly recording: Recording,
    private readonly name: string,
    private readonly folders: string[] = [],
  ) {
    this.connection = recording.connect();
  }

  push(chunk: Uint8Array): void {
    const lines = this.text.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop()!;
    for (const line of lines) this.read(line);
    if (this.expecting === "header" && this.unfinished.length > MAX_HEADER_LENGTH) throw this.foreign();
    if (this.unfinished.length > MAX_LINE_LENGTH) throw this.damaged(this.lineNumber + 1, "the line is too long");
    if (this.memory.isFull(this.unfinished)) throw this.tooLarge();
  }

  end(): void {
    if (tryJson(this.unfinished) !== undefined) this.read(this.unfinished);
    if (this.expecting === "header") throw this.foreign();
    this.recording.cutOff = this.expecting === "event";
    this.connection.close();
  }

  private read(line: string): void {
    this.lineNumber++;
    this.memory.take(line);
    if (!line.trim()) return;
    const json = tryJson(line) as Line | undefined;
    if (this.expecting === "header") return this.readHeader(json);
    if (this.expecting === "nothing") throw this.damaged(this.lineNumber, "it goes on after its end");
    if (json === undefined) throw this.damaged(this.lineNumber, "this is not JSON");
    if (json?.type === FOOTER.type) {
      this.expecting = "nothing";
      return;
    }
    try {
      this.connection.record(this.finder?.withAbsoluteSources(json) ?? json);
      this.recording.project = this.finder?.project;
    } catch (error) {
      if (error instanceof RangeError) throw this.damaged(this.lineNumber, "it is nested too deeply");
      throw error instanceof RecordingError ? this.damaged(this.lineNumber, error.message) : error;
    }
  }

  private readHeader(json: Line | undefined): void {
    if (json?.format !== HEADER.format || typeof json.version !== "number") throw this.foreign();
    if (json.version > FORMAT_VERSION) {
      throw new RecordingError(
        `${this.name} was written by a newer Superstep, in format version ${json.version}. This one reads up to version ${FORMAT_VERSION}: update Superstep to open it.`,
      );
    }
    if (typeof json.project === "string") this.finder = new ProjectFinder(this.name, json.project, this.folders);
    this.expecting = "event";
  }

  private foreign(): RecordingError {
    return new RecordingError(
      `${this.name} is not a Superstep recording. Make one with \`superstep trace --out FILE <program>\`.`,
    );
  }

  private tooLarge(): RecordingError {
    return new RecordingError(
      `${this.name} is too large for this process's memory, from line ${this.lineNumber + 1} on. Keep only the lines above in a copy, or run \`superstep show\` with NODE_OPTIONS=--max-old-space-size=<megabytes>.`,
    );
  }

  private damaged(line: number, cause: string): RecordingError {
    return new RecordingError(
      `${this.name} is damaged at line ${line}: ${cause}. To open the supersteps before it, keep only the lines above in a copy.`,
    );
  }
}

type Line = Record<string, unknown> | null;
