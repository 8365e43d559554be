import type { DebugProtocol } from "@vscode/debugprotocol";
import JSON5 from "json5";
import { children, describe, evaluate, ExpressionError, parseExpression, toJson } from "../../recording";
import type { Recording, State, Values } from "../../recording";
import type { Json, Ref } from "../../runtime/protocol";
import type { Position } from "../control";
import { messageOf } from "../../common/message-of";
import { refusals } from "../errors";
import { stateAt } from "../stepping/positions";

const NAME = String.raw`[\p{ID_Start}_$][\p{ID_Continue}$]*`;
const IDENTIFIER = new RegExp(`^${NAME}$`, "u");
/** What stands before the cursor: a path and a dot if there is one, then the start of a name. */
const TYPED = new RegExp(String.raw`(?:(${NAME}(?:\.${NAME}|\[[^[\]]*\])*)\.)?(${NAME})?$`, "u");
const MOST_COMPLETIONS = 1000;

/** Every channel, those with no value too. */
export function channelNames(recording: Recording, position: Position): string[] {
  return [...new Set([...position.run.graph.channels.map(({ name }) => name), ...stateAt(recording, position).keys()])];
}

/** What an expression can name: the channels, and a Send's `argument` unless a channel is called that. */
export function scopeAt(
  recording: Recording,
  position: Position,
  argument = position.next?.tasks.find((task) => task.argument !== undefined)?.argument,
): State {
  const state = stateAt(recording, position);
  return argument === undefined ? state : new Map([["argument", argument], ...state]);
}

export function evaluateAt(recording: Recording, position: Position, text: string): Ref | undefined {
  const scope = scopeAt(recording, position);
  return evaluate(recording.values, parseExpression(text), scope, channelNames(recording, position));
}

/** What the user typed as a new value: JSON, written as loosely as Variables shows it, or an expression. */
export function parseValue(recording: Recording, position: Position, text: string): Json {
  const literal = parseLiteral(text);
  if (literal !== undefined) return literal;
  let value: Ref | undefined;
  try {
    value = evaluateAt(recording, position, text);
  } catch (error) {
    throw refusals.notAValue(messageOf(error));
  }
  if (value === undefined) throw refusals.noValue();
  return editableJson(recording.values, value, text);
}

export function parseLiteral(text: string): Json | undefined {
  try {
    return JSON5.parse<Json>(text, (_key, value: Json) => {
      if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`JSON has no ${value}`);
      return value;
    });
  } catch {
    return undefined;
  }
}

/** A probe revives the `$type` objects, except those that stand for something left out. */
export function editableJson(values: Values, value: Ref, name: string): Json {
  const json = toJson(values, value);
  if (/"\$type":"(cycle|truncated)"/.test(JSON.stringify(json))) throw refusals.incomplete(name);
  return json;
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
    if (kind === "object") return children(values, value, 0, MOST_COMPLETIONS).map(({ name }) => name);
    return kind === "list" || kind === "string" ? ["length"] : [];
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}
