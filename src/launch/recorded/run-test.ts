// Replays a recording offline, and compares the new run with it.
import { describeError } from "../../common/errors";
import { counted } from "../../common/wording";
import { Recording, RecordingError } from "../../recording";
import { compareRecordings, differenceLines } from "../../recording/compare";
import { saveRecording } from "../../recording/file/writer";
import { RedactedCopy, Redactor, variablesOf } from "../../recording/redaction";
import { Replay, whyNoTest } from "../../replay";
import type { Json } from "../../runtime/protocol";
import { type Exit, launch, type Program } from "../launch";
import { feed } from "./feed";
import { launchIn } from "./launch-record";
import { type PreparedTest, prepareTest, type TestOptions } from "./prepare-test";
import { UserInput } from "./user-input";

/** The texts hold no secrets, but are not yet safe for a terminal. */
export interface TestResult {
  /** `updated`: it differed, and the file now holds the new run. `error`: it could not be run. */
  status: "passed" | "updated" | "failed" | "error";
  /** What differs, or why it could not be run, in lines. Empty if it passed. */
  message: string;
  /** What the replay had to say, such as that an edited tool did not run. */
  notices: string[];
  /** The end of what the program printed. */
  output: string;
  milliseconds: number;
}

/** A replay waits for no model, so a program that is still running is a server, or is stuck. */
const LONGEST_MINUTES = 5;
/** Enough for a traceback, and little enough for a report. */
const OUTPUT_CHARACTERS = 20_000;

const RECORD = "superstep trace --replay FILE --out FILE, with the program";
const NEEDS_RECORDING = `A test sends nothing, even with --update. To record the call, run ${RECORD}.`;
const CAN_UPDATE = `To accept this and keep the recorded answer, use --update. For a new answer, run ${RECORD}.`;
const KEPT_ANSWERS = `Nothing was sent. For new answers, run ${RECORD}.`;
const UNFIT_ANSWERS = `The program then failed, so the file was not updated. For new answers, run ${RECORD}.`;

/** Never throws. Aborting `signal` ends the program, and gives an `error`. */
export async function runTest(
  file: string,
  options: TestOptions & { update?: boolean; signal?: AbortSignal },
): Promise<TestResult> {
  const startedAt = performance.now();
  const run = new TestRun(file, options);
  const { status, message } = await run
    .outcome()
    .catch((error: unknown) => ({ status: "error" as const, message: describeError(error) }));
  const redactor = new Redactor(run.recording);
  return {
    status,
    message: redactor.text(message),
    notices: run.notices.map((notice) => redactor.text(notice)),
    output: redactor.text(run.output).slice(-OUTPUT_CHARACTERS),
    milliseconds: performance.now() - startedAt,
  };
}

/** Returns what to tell the user about its secrets. Throws RecordingError if it is no test, or cannot be written. */
export function saveAsTest(recording: Recording, file: string): string {
  const unfit = whyNoTest(recording);
  if (unfit) throw new RecordingError(`This recording cannot be saved as a test: ${unfit}.`);
  return saveRecording(recording, file);
}

const failures = ({ runs }: Recording): number => runs.filter(({ error }) => error).length;

class TestRun {
  readonly recording = new Recording();
  readonly notices: string[] = [];
  output = "";

  constructor(
    private readonly file: string,
    private readonly options: Parameters<typeof runTest>[1],
  ) {}

  async outcome(): Promise<Pick<TestResult, "status" | "message">> {
    const test = await prepareTest(this.file, this.options);
    const { recording } = this;
    const { exit, replay } = await this.replay(test);
    const { stoppedBy, keptAnswers } = replay;
    if (recording.runs.length === 0 && !stoppedBy) throw new Error(exit.diagnosis ?? "The program invoked no graph.");

    if (stoppedBy)
      return { status: "failed", message: `${stoppedBy}\n${replay.isStopAcceptable ? CAN_UPDATE : NEEDS_RECORDING}` };
    // An old answer that no longer fits, as after a change of a schema, is no behaviour to accept.
    const hasNewFailure = exit.status !== test.exitStatus || failures(recording) > failures(test.source);
    if (keptAnswers.length > 0 && hasNewFailure)
      return { status: "failed", message: [...keptAnswers, UNFIT_ANSWERS].join("\n") };
    // Both are redacted for the same secrets, or one would seem to differ from the other.
    test.source.environment.push(...recording.environment);
    const sides: [Recording, Recording] = [RedactedCopy.of(test.source), RedactedCopy.of(recording)];
    const differences = compareRecordings(...sides);
    const lines = differenceLines(sides, differences, ["recorded", "now"]);
    if (exit.status !== test.exitStatus)
      lines.push(`The program ended with status ${exit.status}, and was recorded with ${test.exitStatus}.`);
    if (keptAnswers.length > 0) lines.push(...keptAnswers, KEPT_ANSWERS);
    if (lines.length === 0) return { status: "passed", message: "" };
    if (!this.options.update || whyNoTest(recording)) return { status: "failed", message: lines.join("\n") };
    const connection = recording.connect();
    connection.recordLaunch({ ...launchIn(test.source), exitStatus: exit.status || undefined } as Json);
    connection.record({ type: "redacted", count: 0, variables: [...test.source.redacted.variables] });
    saveRecording(recording, this.file);
    return { status: "updated", message: lines.join("\n") };
  }

  private async replay({ source, options, turns }: PreparedTest): Promise<{ exit: Exit; replay: Replay }> {
    const { recording } = this;
    const stop = (): void => void program.stop();
    const tell = (notice: string): void => void (notice !== replay.stoppedBy && this.notices.push(notice));
    const settings = { offline: true, acceptsRedacted: true, acceptsChanged: this.options.update };
    const replay: Replay = new Replay(source, recording, settings, { tell, stop });
    const typed = new UserInput(source, turns);
    const isDriven = !typed.isEmpty;
    const timeout = AbortSignal.timeout(LONGEST_MINUTES * 60_000);
    const signals = [timeout, ...(this.options.signal ? [this.options.signal] : [])];
    recording.project = source.project;
    recording.connect().recordLaunch(launchIn(source) as Json);
    const program: Program = await launch(options, {
      dist: this.options.dist,
      mode: isDriven ? "step" : "record",
      welcome: () => ({ replay: true }),
      beforeStart: (_, environment) => recording.environment.push(...variablesOf(environment)),
      onOutput: (_, text) => void (this.output = (this.output + text).slice(-2 * OUTPUT_CHARACTERS)),
      onProbe(probe) {
        const connection = feed(recording, probe, tell, replay);
        if (isDriven) typed.drive(probe, connection, replay);
      },
    });
    for (const signal of signals) signal.addEventListener("abort", stop);
    if (this.options.signal?.aborted) stop();
    const exit = await program.exited;
    for (const signal of signals) signal.removeEventListener("abort", stop);
    await program.stop();
    if (timeout.aborted) throw new Error(`The program was still running after ${counted(LONGEST_MINUTES, "minute")}.`);
    if (this.options.signal?.aborted) throw new Error("The test was cancelled.");
    return { exit, replay };
  }
}
