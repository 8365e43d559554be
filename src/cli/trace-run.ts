import fs from "node:fs";
import path from "node:path";
import { type Exit, launch, LaunchError, type LaunchOptions, type ProbeConnection } from "../debugger/launch";
import { printable, Recording, RecordingError } from "../recording";
import { type RecordingWriter, streamRecording } from "../recording/file/writer";
import { printRecording, terminalOptions } from "../recording/text/printer";
import type { TraceFlags } from "./trace";
import { inFlags, optionsFrom } from "./trace-options";

export async function trace(words: string[], flags: TraceFlags): Promise<void> {
  let exit;
  try {
    exit = await record(optionsFrom(words, flags), flags.out);
  } catch (error) {
    throw error instanceof LaunchError ? new Error(plain(inFlags(error.message, flags)), { cause: error }) : error;
  }
  if (exit.diagnosis) warn(inFlags(exit.diagnosis, flags));
  process.exitCode = exit.status;
  // Whoever started us sees the same death as without us. Node itself takes SIGUSR1 and ignores SIGPIPE.
  const { signal } = exit;
  if (signal && signal !== "SIGUSR1") process.once("exit", () => process.kill(process.pid, signal));
}

async function record(options: LaunchOptions, out: string | undefined): Promise<Exit> {
  const recording = new Recording();
  let writer: RecordingWriter | undefined;
  if (out === undefined) {
    // A reader such as `head` may stop early.
    process.stdout.on("error", () => {});
    printRecording(recording, terminalOptions(process.stdout));
  } else {
    recording.onChange(({ event }) => event.type === "problem" && warn(event.message));
  }
  const program = await launch(options, {
    dist: __dirname,
    mode: "record",
    onProbe: (probe) => feed(recording, probe),
    // Only now, so that a mistyped program does not cost an earlier recording.
    beforeStart(target) {
      if (out === undefined) return;
      if (target && fs.existsSync(out) && fs.realpathSync(out) === fs.realpathSync(target)) {
        throw new Error(`--out would overwrite the program ${path.basename(target)}. Name another file.`);
      }
      writer = streamRecording(recording, out);
    },
  });
  const exit = await program.exited;
  // What a program leaves running on purpose stays running, as it would without us.
  await (exit.signal ? program.stop() : program.release());
  writer?.close();
  return exit;
}

function feed(recording: Recording, probe: ProbeConnection): void {
  const connection = recording.connect();
  probe.on("close", () => connection.close());
  probe.on("event", (event) => {
    try {
      connection.accept(event);
    } catch (error) {
      if (!(error instanceof RecordingError)) throw error;
      probe.removeAllListeners("event");
      warn(`Process ${probe.hello.pid} is no longer recorded: ${error.message}`);
    }
  });
}

function warn(message: string): void {
  console.error(`superstep: ${plain(message)}`);
}

function plain(message: string): string {
  return message.split("\n").map(printable).join("\n");
}
