import { Recording } from "../recording";
import { RedactedCopy, variablesOf } from "../redaction";
import { readInto } from "./reader";

/** Reads a file for printing. An older file, or one saved with its secrets, may still hold some. */
export async function readRedacted(file: string, keepSecrets: boolean): Promise<Recording> {
  const source = new Recording();
  source.keepSecrets = keepSecrets;
  source.environment.push(...variablesOf(process.env));
  await readInto(source, file);
  return RedactedCopy.of(source);
}
