// The answers about recordings. Their secrets are always redacted, even if the file was saved with them.
import fs from "node:fs";
import { printable, printableJson } from "../common/printable";
import { counted } from "../common/wording";
import { hasRun, Recording, type Selection, selectRuns, whatIsMissing } from "../recording";
import { compareRecordings, differenceJson, differenceLines } from "../recording/compare";
import { CUT_OFF_NOTICE } from "../recording/file/format";
import { readRedacted } from "../recording/file/read-redacted";
import { jsonPieces, LazyList } from "../recording/text/json-pieces";
import { jsonView } from "../recording/text/json-view";
import { printRecording } from "../recording/text/printer";
import { confined } from "./confinement";

/** Enough to choose a run by, and little of the first page. */
const MAX_LISTED_RUNS = 10;

type Format = "text" | "json";

function read(given: string): Promise<Recording> {
  const file = confined(given);
  // A pipe would block the server for good.
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${printable(given)}.`);
  return readRedacted(file, false);
}

export async function show(given: Selection & { file: string; format?: Format }): Promise<Iterable<string>> {
  const { file, format, step, run, node, channel } = given;
  const selection = { step, run, node, channel };
  const recording = await read(file);
  const missing = whatIsMissing(recording, selection);
  if (missing) throw new Error(`${file} ${missing}`);
  if (format === "json") return jsonView(recording, selection);
  if (recording.runs.length > 0 && selectRuns(recording, selection).length === 0) return ["No superstep matches."];
  return printed(recording, selection);
}

function* printed(recording: Recording, selection: Selection): Generator<string> {
  if (recording.cutOff) yield `${CUT_OFF_NOTICE}\n`;
  if (Object.values(selection).every((part) => part === undefined)) yield overview(recording);
  // The printer follows a recording as it grows, so the events are played into a new one.
  const copy = new Recording();
  const connection = copy.connect();
  const written: string[] = [];
  printRecording(copy, { ...selection, color: false, write: (text) => written.push(text) });
  for (const event of recording.events) {
    connection.accept(event);
    yield* written.splice(0);
  }
}

/** How each run ended, which the supersteps tell only many pages later. Runs that went wrong come first. */
function overview({ runs }: Recording): string {
  if (runs.length === 0) return "The recording holds no run: the program invoked no graph.\n";
  const listed = runs
    .toSorted((a, b) => Number(a.status === "done") - Number(b.status === "done"))
    .slice(0, MAX_LISTED_RUNS)
    .map(({ id, graph, status, steps }) => {
      const last = steps.findLast(hasRun);
      return printable(`  ${id} ${graph.name}: ${status}${last ? `, last superstep ${last.number}` : ""}`);
    });
  const more = runs.length > listed.length ? [`  and ${runs.length - listed.length} more`] : [];
  return [`The recording has ${counted(runs.length, "run")}:`, ...listed, ...more, "", ""].join("\n");
}

export async function diff({ a, b, format }: { a: string; b: string; format?: Format }): Promise<Iterable<string>> {
  const recordings: [Recording, Recording] = [await read(a), await read(b)];
  const differences = compareRecordings(...recordings);
  if (format === "json") {
    return printablePieces({ differences: new LazyList(differences, (each) => differenceJson(recordings, each)) });
  }
  const notices = [a, b]
    .filter((_file, side) => recordings[side]!.cutOff)
    .map((file) => `${printable(file)} is cut off, so only its whole supersteps are compared.`);
  const lines =
    differences.length > 0
      ? differenceLines(recordings, differences, ["a", "b"])
      : ["The runs are the same, apart from ids, times and token counts."];
  return [[...notices, ...lines].join("\n")];
}

function* printablePieces(value: object): Generator<string> {
  for (const piece of jsonPieces(value)) yield printableJson(piece);
}
