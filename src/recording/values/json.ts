import type { Json, Ref } from "../../runtime/protocol";
import type { Values } from "./store";

/** Deeper than this, `JSON.stringify` and most readers of JSON run out of stack. */
const MAX_DEPTH = 500;

/** Values share parts, so a small recording can describe an enormous tree. These keep its JSON within the heap, and within one string. */
const MAX_PARTS = 5_000_000;
const MAX_CHARACTERS = 200_000_000;

/** `ref` as JSON. What JSON cannot hold becomes an object with a `$type`. */
export function toJson(values: Values, ref: Ref): Json {
  let parts = 0;
  let characters = 0;

  function convert(value: Ref, depth: number): Json {
    const node = values.node(value);
    if (++parts > MAX_PARTS || characters > MAX_CHARACTERS) return { $type: "truncated", reason: "too large" };
    if (!node || node.kind === "text") {
      const text = values.text(value);
      characters += text?.length ?? 0;
      return text ?? value;
    }
    if (depth > MAX_DEPTH) return { $type: "truncated", reason: "nested too deeply" };
    const inner = (part: Ref): Json => convert(part, depth + 1);
    switch (node.kind) {
      case "list":
      case "set": {
        const items = values.items(value).map(inner);
        return node.type ? { $type: node.type, items } : items;
      }
      case "object": {
        const entries = [...values.entries(value)].map(([key, part]) => [key, inner(part)] as const);
        const fields = Object.fromEntries(entries);
        return node.type ? { $type: node.type, ...fields } : fields;
      }
      case "map":
        return { $type: node.type, entries: values.pairs(value).map((entry) => entry.map(inner)) };
      case "atom":
        return { $type: node.type, text: node.text };
      case "cycle":
        return { $type: "cycle", up: node.up };
      case "truncated":
        return { $type: "truncated", reason: node.reason };
    }
  }

  return convert(ref, 0);
}

export function isFields(json: Json | undefined): json is Record<string, Json> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

/** Undefined if `text` is not JSON. */
export function tryJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
