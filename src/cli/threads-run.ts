import { once } from "node:events";
import path from "node:path";
import { printable, printableJson } from "../common/printable";
import { LaunchError, type LaunchOptions, listThreads, openThread, parseOptions, type ThreadSummary } from "../launch";
import { Recording } from "../recording";
import { RecordingWriter } from "../recording/file/writer";
import { RedactedCopy, variablesOf } from "../recording/redaction";
import { jsonView } from "../recording/text/json-view";
import { printRecording, terminalOptions } from "../recording/text/printer";
import { exitWithOutput, reportRedacted, warn } from "./output";
import { asCommand, asVariable, flagNames } from "./trace-options";

export interface ThreadsFlags {
  program?: string;
  graph?: string;
  python?: string;
  env?: string[];
  envFile?: string;
  format: "text" | "json";
  limit: number;
  search?: string;
  thread?: string;
  out?: string;
  keepSecrets?: boolean;
}

const OWN_NAMES: Record<string, string> = { program: "--program", thread: "--thread", checkpoints: "the source" };
const nameSetting = (setting: string): string => OWN_NAMES[setting] ?? flagNames({})(setting);

export async function threads(checkpoints: string, flags: ThreadsFlags): Promise<void> {
  const { program, graph, python, envFile, thread, out } = flags;
  if (out !== undefined && thread === undefined) throw new Error("--out records one thread. Name it with --thread ID.");
  const env = Object.fromEntries((flags.env ?? []).map(asVariable));
  exitWithOutput();
  try {
    const options = parseOptions({
      checkpoints,
      thread,
      program,
      graph,
      python: asCommand(python),
      env,
      envFile: envFile && path.resolve(envFile),
    });
    await (thread === undefined ? list(options, flags) : print(options, flags));
  } catch (error) {
    throw error instanceof LaunchError ? new Error(error.describe(nameSetting), { cause: error }) : error;
  }
}

async function list(options: LaunchOptions, { limit, search, format }: ThreadsFlags): Promise<void> {
  const { threads, hasMore } = await listThreads(options, { limit, search }, { dist: __dirname, nameSetting });
  if (format === "json") console.log(printableJson(JSON.stringify({ threads }, null, 2)));
  else if (threads.length > 0) console.log(table(threads));
  else warn(search ? `No thread's id contains "${search}".` : "No thread is stored there.");
  if (hasMore) warn(`These are the newest ${limit}. For others, use --limit or --search.`);
}

function table(threads: ThreadSummary[]): string {
  const rows = [
    ["UPDATED", "STEPS", "STATUS", "THREAD"],
    ...threads.map(({ updated, steps, status, id }) => [
      updated?.replace(/\.\d+Z$/, "Z") ?? "-",
      String(steps ?? "-"),
      status,
      printable(id),
    ]),
  ];
  const widths = [0, 1, 2].map((column) => rows.reduce((most, row) => Math.max(most, row[column]!.length), 0));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")).join("\n");
}

async function print(options: LaunchOptions, { out, format, keepSecrets }: ThreadsFlags): Promise<void> {
  const recording = new Recording();
  recording.keepSecrets = !!keepSecrets;
  recording.environment.push(...variablesOf(process.env));
  await openThread(options, recording, { dist: __dirname, nameSetting });
  if (out !== undefined) {
    const writer = new RecordingWriter(recording, out);
    writer.close();
    for (const problem of recording.problems) warn(problem);
    return reportRedacted(writer.redactor.count);
  }
  const { stdout } = process;
  const copy = RedactedCopy.informedBy(recording);
  if (format === "text") printRecording(copy.recording, terminalOptions(stdout));
  for (const event of recording.events) {
    copy.take(event);
    if (stdout.writableNeedDrain) await once(stdout, "drain");
  }
  for (const piece of format === "json" ? jsonView(copy.recording) : []) {
    if (!stdout.write(piece)) await once(stdout, "drain");
  }
  reportRedacted(copy.redactor.count);
}
