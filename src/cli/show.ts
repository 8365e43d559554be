import { once } from "node:events";
import { InvalidArgumentError, Option, type Command } from "commander";
import { exitWithOutput, warn } from "./output";

interface ShowOptions {
  step?: number;
  format: "text" | "json";
}

export function registerShow(program: Command): void {
  program
    .command("show")
    .description("print a recording")
    .argument("<file>", "a recording, as written by `superstep trace --out`")
    .option("--step <number>", "print only this superstep of each run, in full", parseStep)
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
    .action(show);
}

function parseStep(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError("Give a superstep's number, such as 2.");
  return Number(text);
}

async function show(file: string, { step, format }: ShowOptions): Promise<void> {
  // Loaded here so that the other commands start without them.
  const { hasRun, Recording } = await import("../recording");
  const { CUT_OFF_NOTICE } = await import("../recording/file/format");
  const { readInto } = await import("../recording/file/reader");
  const { jsonView } = await import("../recording/text/json-view");
  const { printRecording, terminalOptions } = await import("../recording/text/printer");

  const { stdout } = process;
  exitWithOutput();
  const drained = async (): Promise<void> => {
    if (stdout.writableNeedDrain) await once(stdout, "drain");
  };

  const recording = new Recording();
  if (format === "text") printRecording(recording, { ...terminalOptions(stdout), step });
  await readInto(recording, file, drained);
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
