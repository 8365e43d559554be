import { Option, type Command } from "commander";
import { printableJson } from "../common/printable";
import type { Recording } from "../recording";
import { exitWithOutput, warn } from "./output";

interface DiffOptions {
  format: "text" | "json";
  keepSecrets?: boolean;
}

const DIFFERENT = 1;

export function registerDiff(program: Command): void {
  program
    .command("diff")
    .description("compare two recordings, and show where they first differ")
    .argument("<a>", "a recording")
    .argument("<b>", "another recording")
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
    .option("--keep-secrets", "compare and print the passwords, keys and tokens that the files hold")
    .action(diff);
}

async function diff(a: string, b: string, { format, keepSecrets = false }: DiffOptions): Promise<void> {
  // Loaded here so that the other commands start without them.
  const { compareRecordings, differenceJson, differenceLines } = await import("../recording/compare");
  const { readRedacted } = await import("../recording/file/read-redacted");
  const { jsonPieces, LazyList } = await import("../recording/text/json-pieces");

  exitWithOutput();
  const recordings: [Recording, Recording] = [await readRedacted(a, keepSecrets), await readRedacted(b, keepSecrets)];
  for (const [side, file] of [a, b].entries()) {
    if (recordings[side]!.cutOff) warn(`${file} is cut off, so only its whole supersteps are compared.`);
  }
  const differences = compareRecordings(...recordings);
  if (differences.length > 0) process.exitCode = DIFFERENT;
  if (format === "json") {
    const entries = new LazyList(differences, (difference) => differenceJson(recordings, difference));
    for (const piece of jsonPieces({ differences: entries })) process.stdout.write(printableJson(piece));
    process.stdout.write("\n");
  } else if (differences.length > 0) {
    console.log(differenceLines(recordings, differences, ["a", "b"]).join("\n"));
  } else {
    console.log("The runs are the same, apart from ids, times and token counts.");
  }
}
