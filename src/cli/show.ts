import { once } from "node:events";
import { InvalidArgumentError, Option, type Command } from "commander";
import { exitWithOutput, reportRedacted, warn } from "./output";

interface ShowOptions {
  step?: number;
  format: "text" | "json";
  keepSecrets?: boolean;
}

export function registerShow(program: Command): void {
  program
    .command("show")
    .description("print a recording")
    .argument("<file>", "a recording, as written by `superstep trace --out`")
    .option("--step <number>", "print only this superstep of each run, in full", parseStep)
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
    .option("--keep-secrets", "print the passwords, keys and tokens that the file holds")
    .action(show);
}

function parseStep(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError("Give a superstep's number, such as 2.");
  return Number(text);
}

async function show(file: string, { step, format, keepSecrets }: ShowOptions): Promise<void> {
  // Loaded here so that the other commands start without them.
  const { hasRun, Recording } = await import("../recording");
  const { CUT_OFF_NOTICE } = await import("../recording/file/format");
  const { readInto } = await import("../recording/file/reader");
  const { RedactedCopy, variablesOf } = await import("../recording/redaction");
  const { jsonView } = await import("../recording/text/json-view");
  const { printRecording, terminalOptions } = await import("../recording/text/printer");

  const { stdout } = process;
  exitWithOutput();
  const drained = async (): Promise<void> => {
    if (stdout.writableNeedDrain) await once(stdout, "drain");
  };

  const source = new Recording();
  source.keepSecrets = !!keepSecrets;
  source.environment.push(...variablesOf(process.env));
  // The supersteps before a damaged line are still printed.
  const damage = await readInto(source, file).catch((error: Error) => error);
  const copy = RedactedCopy.informedBy(source);
  const { recording } = copy;
  if (format === "text") printRecording(recording, { ...terminalOptions(stdout), step });
  for (const event of source.events) {
    copy.take(event);
    await drained();
  }
  if (damage) throw damage;
  reportRedacted(copy.redactor.count);
  if (recording.cutOff) warn(CUT_OFF_NOTICE);
  if (recording.runs.length === 0) warn(`${file} holds no run: the program invoked no graph.`);

  const numbers = recording.runs.flatMap(({ steps }) => steps.filter(hasRun).map(({ number }) => number));
  if (step !== undefined && !numbers.includes(step)) {
    numbers.sort((a, b) => a - b);
    const range = numbers.length > 0 ? ` Its supersteps go from ${numbers[0]} to ${numbers.at(-1)}.` : "";
    throw new Error(`${file} has no superstep ${step}.${range}`);
  }
  if (format === "json") {
    for (const piece of jsonView(recording, step)) if (!stdout.write(piece)) await drained();
  }
}
