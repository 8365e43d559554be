import type { Graph, ValueType } from "../model/graph";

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
  // An empty value would take the place of the default that a dataclass or a Pydantic model gives a field.
  const inputs = channels.filter(
    ({ input, style, hasDefault, reducer }) => input && !(style === "record" && hasDefault && reducer.kind === "none"),
  );
  const entries = inputs.map(({ name, type, reducer }) => [
    name.text,
    EMPTY[reducer.kind === "messages" ? "messages" : type],
  ]);
  const [[key, whole] = []] = entries;
  return JSON.stringify(key === "__root__" ? whole : Object.fromEntries(entries));
}
