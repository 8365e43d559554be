import type { Json } from "../../protocol";
import { describe, field, fields, isObject, messageClasses } from "./reflect";

type Fields = Record<string, Json>;

const ATOMS: Record<string, (text: string) => unknown> = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  Date: (text) => new Date(text),
  URL: (text) => new URL(text),
};

/**
 * The value that `json`, in the form in which a recording shows values, stands for. Whatever the user left as it was
 * in `current` stays the very same object, which is the only way to keep a function, a client or a private field.
 */
export function revive(json: Json, current: unknown): unknown {
  if (!isObject(json)) return json;
  if (Array.isArray(json)) {
    const items = json.map((item, index) => revive(item, field(current, index)));
    return Array.isArray(current) && isSame(Object.entries(items), current) ? current : items;
  }
  const { $type: type, ...rest } = json;
  if (typeof type !== "string") return reviveObject(json, current, undefined);
  if (type === "Set" && Array.isArray(rest.items)) return new Set(revive(rest.items, undefined) as unknown[]);
  if (type === "Map" && Array.isArray(rest.entries))
    return new Map(revive(rest.entries, undefined) as [unknown, unknown][]);
  if (Object.hasOwn(ATOMS, type) && typeof rest.text === "string") return ATOMS[type]?.(rest.text);
  if (type === "Uint8Array" && isNumbers(rest.items)) return Uint8Array.from(rest.items);
  if (type === "Buffer" && isNumbers(rest.items)) return Buffer.from(rest.items);
  return reviveObject(rest, current, type);
}

function reviveObject(json: Fields, current: unknown, type: string | undefined): unknown {
  const found = isObject(current) ? describe(current) : undefined;
  const isAtom = found ? !("form" in found) && found.type === type : typeof current === type;
  if (isAtom) return current;
  const entries = Object.entries(json).map(([key, part]): [string, unknown] => [
    key,
    revive(part, field(current, key)),
  ]);
  const isLike = found && "form" in found && found.form === "object" && found.type === type;
  if (isLike && isSame(entries, current, found.role !== undefined)) return current;

  const values = Object.fromEntries(entries);
  if (type === undefined) return values;
  const Message = messageClasses.get(type);
  if (Message) return new Message(values);
  if (!isLike) throw new Error(`The debugger cannot make a value of type "${type}". Replace it with plain JSON.`);
  return Object.setPrototypeOf(values, Object.getPrototypeOf(current) as object);
}

/** A recording leaves out a message's plumbing and its undefined fields. */
function isSame(entries: [string, unknown][], current: unknown, isMessage = false): boolean {
  const shown = fields(current).filter(
    ([key, value]) => !isMessage || !(value === undefined || /^(lc_|type$)/.test(key)),
  );
  return shown.length === entries.length && entries.every(([key, value]) => Object.is(value, field(current, key)));
}

function isNumbers(json: Json | undefined): json is number[] {
  return Array.isArray(json) && json.every((item) => typeof item === "number");
}
