// A response is kept as it came, so it can hold a secret in a form that no search of its text finds.
import { tryJson } from "../values/json";
import type { Json } from "../../runtime/protocol";
import { eventsOf } from "../calls/bodies";
import type { RecordedBody } from "../model";
import type { Values } from "../values/store";
import { secrecyOf } from "./names";
import type { Secrets } from "./secrets";

/** Deeper than any API nests its answers, and well within the stack. */
const MAX_DEPTH = 200;

/** Whether `body` holds a secret in base64, behind JSON's escapes, or split over the events of a stream. */
export function concealsSecret(values: Values, secrets: Secrets, { form, value }: RecordedBody): boolean {
  const text = form === "json" ? undefined : values.text(value);
  if (!text) return false;
  if (form === "base64") return secrets.find(Buffer.from(text, "base64").toString("latin1")).length > 0;
  const json = tryJson(text);
  // What a program reads from a stream is the texts at one place of its events, joined.
  const joined = new Map<string, string>();
  const texts: string[] = [];
  let isNamed = false;
  const visit = (part: Json | undefined, path: string, name: string, depth: number): void => {
    if (typeof part === "string") {
      isNamed ||= part !== "" && secrecyOf(name) === "password";
      if (json === undefined) joined.set(path, (joined.get(path) ?? "") + part);
      else texts.push(part);
    }
    if (typeof part !== "object" || !part || depth > MAX_DEPTH) return;
    for (const [key, inner] of Object.entries(part)) visit(inner, `${path}.${key}`, key, depth + 1);
  };
  for (const event of json === undefined ? eventsOf(text) : [json]) visit(event as Json, "", "", 0);
  return isNamed || [...texts, ...joined.values()].some((each) => secrets.find(each).length > 0);
}
