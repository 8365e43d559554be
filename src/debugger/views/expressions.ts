import type { DebugProtocol } from "@vscode/debugprotocol";
import { children, describe, evaluate, ExpressionError, parseExpression } from "../../recording";
import type { Recording } from "../../recording";
import type { Ref } from "../../runtime/protocol";
import type { Position } from "../control";
import { channelNames, scopeAt } from "../stepping/positions";

const NAME = String.raw`[\p{ID_Start}_$][\p{ID_Continue}$]*`;
const IDENTIFIER = new RegExp(`^${NAME}$`, "u");
/** What stands before the cursor: a path and a dot if there is one, then the start of a name. */
const TYPED = new RegExp(String.raw`(?:(${NAME}(?:\.${NAME}|\[[^[\]]*\])*)\.)?(${NAME})?$`, "u");
/** Completions are computed on each keystroke, and an object with more keys than this is a lookup table. */
const MAX_COMPLETIONS = 1000;

export function evaluateAt(recording: Recording, position: Position, text: string): Ref | undefined {
  const scope = scopeAt(recording, position);
  return evaluate(recording.values, parseExpression(text), scope, channelNames(recording, position));
}

/** The names that can follow `typed`, the text before the cursor. */
export function completionsAt(recording: Recording, position: Position, typed: string): DebugProtocol.CompletionItem[] {
  const [, path, prefix = ""] = TYPED.exec(typed)!;
  const channels = channelNames(recording, position);
  const atTop = path === undefined || (path === "state" && !channels.includes(path));
  return (atTop ? channels : keysOf(recording, position, path))
    .filter((name) => IDENTIFIER.test(name) && name.toLowerCase().startsWith(prefix.toLowerCase()))
    .map((label) => ({ label, type: atTop ? "variable" : "property", length: prefix.length }));
}

function keysOf(recording: Recording, position: Position, path: string): string[] {
  const { values } = recording;
  try {
    const value = evaluateAt(recording, position, path) ?? null;
    const { kind } = describe(values, value);
    if (kind === "object") return children(values, value, 0, MAX_COMPLETIONS).map(({ name }) => name);
    return kind === "list" || kind === "string" ? ["length"] : [];
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}
