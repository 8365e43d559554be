import { once } from "node:events";
import { InvalidArgumentError, Option, type Command } from "commander";
import type { Selection } from "../recording";
import { exitWithOutput, reportRedacted, warn } from "./output";

interface ShowOptions extends Selection {
  format: "text" | "json";
  keepSecrets?: boolean;
}

export function registerShow(program: Command): void {
  program
    .command("show")
    .description("print a recording")
    .argument("<file>", "a recording, as written by `superstep trace --out`")
    .option("--step <number>", "print only this superstep of each run, in full", parseStep)
    .option("--run <id>", "print only this run, such as r2")
    .option("--node <name>", "print only this node's tasks, calls and updates")
    .option("--channel <name>", "print only this channel's merges")
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
    .option("--keep-secrets", "print the passwords, keys and tokens that the file holds")
    .action(show);
}

function parseStep(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError("Give a superstep's number, such as 2.");
  return Number(text);
}

async function show(file: string, { format, keepSecrets, ...selection }: ShowOptions): Promise<void> {
  // Loaded here so that the other commands start without them.
  const { Recording, selectRuns, whatIsMissing } = await import("../recording");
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
  if (format === "text") printRecording(recording, { ...terminalOptions(stdout), ...selection });
  for (const event of source.events) {
    copy.take(event);
    await drained();
  }
  if (damage) throw damage;
  reportRedacted(copy.redactor.count);
  if (recording.cutOff) warn(CUT_OFF_NOTICE);
  if (recording.runs.length === 0) warn(`${file} holds no run: the program invoked no graph.`);

  const missing = whatIsMissing(recording, selection);
  if (missing) throw new Error(`${file} ${missing}`);
  if (recording.runs.length > 0 && selectRuns(recording, selection).length === 0) warn("No superstep matches.");
  if (format === "json") {
    for (const piece of jsonView(recording, selection)) if (!stdout.write(piece)) await drained();
  }
}
