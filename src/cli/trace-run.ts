import fs from "node:fs";
import { describeError } from "../common/errors";
import { type Exit, launch, LaunchError, type LaunchOptions, type ProbeConnection } from "../launch";
import { Recording, RecordingError } from "../recording";
import { type RecordingWriter, streamRecording } from "../recording/file/writer";
import { printRecording, terminalOptions } from "../recording/text/printer";
import { COULD_NOT_RUN, warn, whenOutputEnds } from "./output";
import type { TraceFlags } from "./trace";
import { inFlags, optionsFrom } from "./trace-options";

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py)$/;

export async function trace(words: string[], flags: TraceFlags): Promise<void> {
  let exit;
  try {
    exit = await record(optionsFrom(words, flags), flags);
  } catch (error) {
    throw error instanceof LaunchError ? new Error(inFlags(error.message, flags), { cause: error }) : error;
  }
  if (exit.diagnosis) warn(...inFlags(exit.diagnosis, flags).split("\n"));
  // The program's own failure says more than that its trace was lost.
  if (exit.status) process.exitCode = exit.status;
  // Whoever started us sees the same death as without us. Node itself takes SIGUSR1 and ignores SIGPIPE.
  const { signal } = exit;
  if (signal && signal !== "SIGUSR1") process.once("exit", () => process.kill(process.pid, signal));
}

async function record(options: LaunchOptions, flags: TraceFlags): Promise<Exit> {
  const { out } = flags;
  const recording = new Recording();
  let writer: RecordingWriter | undefined;
  if (out === undefined) {
    whenOutputEnds((failed) => {
      if (failed) process.exitCode ||= COULD_NOT_RUN;
    });
    printRecording(recording, terminalOptions(process.stdout));
  } else {
    recording.onChange(({ event }) => event.type === "problem" && warn(...event.message.split("\n")));
  }
  const program = await launch(options, {
    dist: __dirname,
    mode: "record",
    onProbe: (probe) => feed(recording, probe),
    // Only now, so that a mistyped program does not cost an earlier recording.
    beforeStart(target) {
      if (out === undefined) return;
      refuseToOverwrite(out, target, flags);
      writer = streamRecording(recording, out);
    },
  });
  const exit = await program.exited;
  // What a program leaves running on purpose stays running, as it would without us.
  await (exit.signal ? program.stop() : program.release());
  try {
    writer?.close();
  } catch (error) {
    warn(describeError(error));
    process.exitCode = COULD_NOT_RUN;
  }
  return exit;
}

/** A forgotten file name after --out makes the next word the file. */
function refuseToOverwrite(out: string, program: string | undefined, flags: TraceFlags): void {
  if (!fs.existsSync(out)) return;
  const isOut = (file: string | undefined): boolean =>
    !!file && fs.existsSync(file) && fs.realpathSync.native(file) === fs.realpathSync.native(out);
  const refusal = (what: string): Error => new Error(`--out would overwrite ${what} ${out}. Name another file.`);
  if (isOut(program)) throw refusal("the program");
  if (SOURCE_FILE.test(out)) throw refusal("the source file");
  if ([flags.input, flags.config, flags.context, flags.envFile].some(isOut)) throw refusal("the input file");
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
