import { Recording } from "../../../src/recording";
import type { MessageRole, Ref, ValueNode } from "../../../src/runtime/protocol";

/** Stands for a node that has no plain JavaScript form. */
export class Raw {
  constructor(readonly node: ValueNode) {}
}

class ChatMessage {
  constructor(
    readonly role: MessageRole,
    readonly fields: object,
  ) {}
}

export const message = (role: MessageRole, content: unknown, fields: object = {}) =>
  new ChatMessage(role, { content, ...fields });

/** A recording, and the means to put values into it as a probe would. */
export function valueWriter() {
  const recording = new Recording();
  const connection = recording.connect();
  const add = (node: ValueNode): [number] => {
    connection.accept({ type: "values", nodes: [node] });
    return [recording.values.count - 1];
  };
  const entries = (object: object) => Object.entries(object).map(([key, item]): [string, Ref] => [key, put(item)]);
  function put(value: unknown): Ref {
    if (value === undefined) return add({ kind: "atom", type: "undefined", text: "undefined" });
    if (value === null || typeof value !== "object") return value as Ref;
    if (value instanceof Raw) return add(value.node);
    if (value instanceof ChatMessage) return add({ kind: "object", role: value.role, entries: entries(value.fields) });
    if (value instanceof Set) return add({ kind: "set", type: "Set", items: [...value].map(put) });
    if (value instanceof Map) {
      return add({ kind: "map", type: "Map", entries: [...value].map(([key, item]) => [put(key), put(item)]) });
    }
    return add(
      Array.isArray(value) ? { kind: "list", items: value.map(put) } : { kind: "object", entries: entries(value) },
    );
  }
  return { recording, values: recording.values, add, put };
}
