import fs from "node:fs";
import { describeError } from "../common/errors";
import { type Exit, launch, LaunchError, type LaunchOptions, type ProbeConnection } from "../launch";
import { Recording, RecordingError } from "../recording";
import { RecordingWriter } from "../recording/file/writer";
import { RedactedCopy, Redactor, variablesOf } from "../recording/redaction";
import { printRecording, terminalOptions } from "../recording/text/printer";
import { COULD_NOT_RUN, reportRedacted, warn, whenOutputEnds } from "./output";
import { resumeAdvice } from "./trace-resume";
import { flagNames, optionsFrom, type TraceFlags } from "./trace-options";

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py)$/;

export async function trace(words: string[], flags: TraceFlags): Promise<void> {
  let exit;
  try {
    exit = await record(optionsFrom(words, flags), flags);
  } catch (error) {
    throw error instanceof LaunchError ? new Error(error.describe(flagNames(flags)), { cause: error }) : error;
  }
  // The program's own failure matters more than a failure to write its trace.
  if (exit.status) process.exitCode = exit.status;
  // The caller sees the signal that ended the program, as without `trace`. Node uses SIGUSR1 itself and ignores SIGPIPE.
  const { signal } = exit;
  if (signal && signal !== "SIGUSR1") process.once("exit", () => process.kill(process.pid, signal));
}

async function record(options: LaunchOptions, flags: TraceFlags): Promise<Exit> {
  const { out } = flags;
  const recording = new Recording();
  recording.keepSecrets = !!options.keepSecrets;
  const redactor = new Redactor(recording);
  let writer: RecordingWriter | undefined;
  const warnRedacted = (message: string): void => warn(...(writer?.redactor ?? redactor).text(message).split("\n"));
  if (out === undefined) print(recording, redactor);
  else recording.onChange(({ event }) => event.type === "problem" && warnRedacted(event.message));

  const program = await launch(options, {
    dist: __dirname,
    mode: "record",
    nameSetting: flagNames(flags),
    onProbe: (probe) => feed(recording, probe),
    beforeStart(target, environment) {
      // A program that fails before its probe connects may quote a variable in its error.
      recording.environment.push(...variablesOf(environment));
      if (out === undefined) return;
      refuseToOverwrite(out, target, flags);
      writer = new RecordingWriter(recording, out);
    },
  }).catch((error: unknown) => {
    writer?.abandon();
    throw error;
  });
  const exit = await program.exited;
  // What a program leaves running on purpose stays running, as it would without `trace`.
  await (exit.signal ? program.stop() : program.release());
  try {
    writer?.close();
  } catch (error) {
    warn(describeError(error));
    process.exitCode = COULD_NOT_RUN;
  }
  if (exit.diagnosis) warnRedacted(exit.diagnosis);
  const advice = options.graph && exit.status === 0 && resumeAdvice(recording, options.resume?.length ?? 0);
  if (advice) warn(advice);
  if (writer?.keptEarlier) warn(`No graph ran, so ${out} still holds the earlier recording.`);
  reportRedacted((writer?.redactor ?? redactor).count);
  return exit;
}

function print(recording: Recording, redactor: Redactor): void {
  whenOutputEnds((failed) => {
    if (failed) process.exitCode ||= COULD_NOT_RUN;
  });
  const copy = new RedactedCopy(redactor);
  printRecording(copy.recording, terminalOptions(process.stdout));
  recording.onChange(({ event }) => copy.take(event));
}

/** A forgotten file name after --out makes the next word the file. The writer alone would take one that is empty. */
function refuseToOverwrite(out: string, program: string | undefined, flags: TraceFlags): void {
  if (!fs.existsSync(out) || !fs.statSync(out).isFile()) return;
  const isOut = (file: string | undefined): boolean =>
    !!file && fs.existsSync(file) && fs.realpathSync.native(file) === fs.realpathSync.native(out);
  const refusal = (what: string): Error => new Error(`--out would overwrite ${what} ${out}. Name another file.`);
  if (isOut(program)) throw refusal("the program");
  if (SOURCE_FILE.test(out)) throw refusal("the source file");
  if ([flags.input, flags.config, flags.context, flags.envFile, ...(flags.resume ?? [])].some(isOut))
    throw refusal("the input file");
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
