import type { Graph, ValueType } from "../model";

const EMPTY: Record<ValueType, unknown> = {
  list: [],
  messages: [{ role: "user", content: "" }],
  object: {},
  number: 0,
  string: "",
  boolean: false,
  other: null,
};

/** JSON text with an empty value for each key of the graph's input schema. */
export function inputTemplate({ channels }: Graph): string {
  const inputs = channels.filter((channel) => channel.input);
  const entries = inputs.map(({ name, type, reducer }) => [
    name.text,
    EMPTY[reducer.kind === "messages" ? "messages" : type],
  ]);
  return JSON.stringify(Object.fromEntries(entries));
}
