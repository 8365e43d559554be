// The files that a launch reads. An error names the setting that led to the file.
import fs from "node:fs";
import path from "node:path";
import { getNodeValue } from "jsonc-parser";
import { parseJsonTree } from "../common/json";
import type { Json } from "../runtime/protocol";
import { errors } from "./errors";

export function readText(setting: string, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));
  } catch (cause) {
    throw errors.unreadable(setting, file, cause);
  }
}

/** A pipe counts, since some secret managers serve an env file as one. */
export function isFile(file: string): boolean {
  return fs.existsSync(file) && !fs.statSync(file).isDirectory();
}

export function readJsonFile(setting: string, file: string): Json {
  return parseJson(setting, file, readText(setting, file));
}

/** Allows comments and trailing commas, as launch.json does. `origin` says where the text came from. */
export function parseJson(setting: string, origin: string, text: string): Json {
  const { root, fault } = parseJsonTree(text);
  if (root) return getNodeValue(root) as Json;
  if (!fault) throw errors.unreadable(setting, origin, "it is empty");
  const line = text.slice(0, fault.offset).split("\n").length;
  throw errors.unreadable(setting, origin, `invalid JSON on line ${line}: ${fault.cause}`);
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
