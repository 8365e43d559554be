// An edit makes copies, and the parts of a circular value would still point back to the originals.
import { describe, fields, isObject, itemsOf } from "./reflect";

/** Each value that an edit has patched, and its patched copy. */
export type Copies = Map<unknown, object>;

/** `edited`, with a copy of everything in it that leads back to a patched value, leading to that one's copy instead. */
export function closeCycles(edited: unknown, copies: Copies, copy: (value: object) => object): unknown {
  const holders = holdersIn(edited);
  const replaced: Copies = new Map();
  const affected = new Set<unknown>();
  for (const [old, made] of copies) {
    const leading = new Set(holders.get(old));
    for (const value of leading) for (const holder of holders.get(value) ?? []) leading.add(holder);
    if (!leading.has(old)) continue;
    replaced.set(old, made);
    for (const value of leading) affected.add(value);
  }

  const twins: Copies = new Map();
  const twinOf = (value: unknown): unknown => {
    const source = replaced.get(value) ?? value;
    if (affected.has(source) && !twins.has(source)) twins.set(source, copy(source as object));
    return twins.get(source) ?? source;
  };
  const result = twinOf(edited);
  // The map grows as each twin's parts are looked up.
  for (const twin of twins.values()) replaceParts(twin, twinOf);
  return result;
}

/** For each object that `root` leads to, those that hold it. */
function holdersIn(root: unknown): Map<unknown, unknown[]> {
  const holders = new Map<unknown, unknown[]>([[root, []]]);
  for (const holder of holders.keys()) {
    for (const part of partsOf(holder).filter(isObject)) {
      if (!holders.has(part)) holders.set(part, []);
      holders.get(part)!.push(holder);
    }
  }
  return holders;
}

function partsOf(value: unknown): unknown[] {
  const found = isObject(value) ? describe(value) : undefined;
  if (!found || !("form" in found) || found.form === "typed" || found.form === "slot") return [];
  const isKeyed = found.form === "object" || found.form === "list";
  return isKeyed ? fields(value).map(([, part]) => part) : Array.from(itemsOf(value as object, found));
}

function replaceParts(twin: object, twinOf: (part: unknown) => unknown): void {
  if (twin instanceof Map) {
    const entries = [...(twin as Map<unknown, unknown>)];
    twin.clear();
    for (const [key, part] of entries) Map.prototype.set.call(twin, twinOf(key), twinOf(part));
  } else if (twin instanceof Set) {
    const items = [...(twin as Set<unknown>)];
    twin.clear();
    for (const item of items) Set.prototype.add.call(twin, twinOf(item));
  } else {
    for (const [key, part] of fields(twin)) {
      if (!Object.is(twinOf(part), part)) Object.defineProperty(twin, key, { value: twinOf(part) });
    }
  }
}
