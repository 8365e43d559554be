// The files that a launch reads. An error names the setting that led to the file.
import fs from "node:fs";
import path from "node:path";
import { parse as parseEnv } from "dotenv";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import type { Json } from "../../runtime/protocol";
import { errors } from "./errors";

function readText(setting: string, file: string): string {
  try {
    return new TextDecoder().decode(fs.readFileSync(file));
  } catch (cause) {
    throw errors.unreadable(setting, file, cause);
  }
}

export function readEnvFile(setting: string, file: string): Record<string, string> {
  return parseEnv(readText(setting, file));
}

export function readJsonFile(setting: string, file: string): Json {
  return parseJson(setting, file, readText(setting, file));
}

/** Allows comments and trailing commas, as launch.json does. `origin` says where the text came from. */
export function parseJson(setting: string, origin: string, text: string): Json {
  const faults: ParseError[] = [];
  const value = parse(text, faults, { allowTrailingComma: true }) as Json;
  const [fault] = faults;
  if (!fault) return value;
  const line = text.slice(0, fault.offset).split("\n").length;
  throw errors.unreadable(setting, origin, `invalid JSON on line ${line}: ${printParseErrorCode(fault.error)}`);
}

/** `folder` and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function findUp(folder: string, name: string): string | undefined {
  return ancestors(folder)
    .map((ancestor) => path.join(ancestor, name))
    .find((file) => fs.existsSync(file));
}
