// A body is kept as it came, so it can hold a secret in a form that no search of its text finds: in base64, behind
// JSON's escapes, or split over the events of a stream. Only the secret is taken out, so a test can still replay the rest.
import type { Json } from "../../runtime/protocol";
import { tryJson } from "../values/json";
import type { RecordedBody } from "../model";
import type { Values } from "../values/store";
import { REDACTED, redactPieces } from "./mark";
import { looksLikeCredential, secrecyOf } from "./names";
import type { Secrets } from "./secrets";

/** Deeper than any API nests its answers, and well within the stack. */
const MAX_DEPTH = 200;
/** The secret stores of AWS, Google, Azure, HashiCorp and Kubernetes, which answer with secrets under any name. */
const SECRET_STORE =
  /\/\/(?:secrets?manager|ssm)\.|\.vault\.azure\.net\b|\/v1\/(?:secret\/|kv\/data\/|namespaces\/[^/]+\/secrets\b)/;

export const isSecretStore = (url: string): boolean => SECRET_STORE.test(url);

/** `body` without its secrets. Undefined if it is to be redacted as any other value is. */
export function redactBody(values: Values, secrets: Secrets, { form, value }: RecordedBody): RecordedBody | undefined {
  const text = form === "json" ? undefined : values.text(value);
  if (!text) return undefined;
  if (form === "base64") {
    const bytes = secrets.redact(Buffer.from(text, "base64").toString("latin1"));
    return { form, value: Buffer.from(bytes, "latin1").toString("base64") };
  }
  if (typeof tryJson(text) === "object") return { value: redactJson(secrets, text) };
  const isStream = /^data:/m.test(text) || typeof tryJson(text.split("\n", 1)[0]!) === "object";
  return isStream ? { value: redactStream(secrets, text) } : undefined;
}

function redactJson(secrets: Secrets, text: string): string {
  // The search of the whole text also finds a secret by what stands beside it, but may break the JSON.
  const searched = secrets.redact(text);
  const document = new Document(tryJson(searched) === undefined ? text : searched);
  redactTexts(secrets, [document], false);
  return document.text;
}

/** Server-sent events, or one JSON object on each line. */
function redactStream(secrets: Secrets, text: string): string {
  const lines = text.split(/(?<=\n)/).map((line) => {
    const [, field = "", data = "", end = ""] = /^(data: ?)?(.*?)(\r?\n)?$/s.exec(line)!;
    return { field, document: new Document(data, field), end };
  });
  const documents = lines.map(({ document }) => document);
  redactTexts(secrets, documents, true);
  return lines.map(({ field, document, end }) => field + document.text + end).join("");
}

/** A string or a number in a document. */
interface Leaf {
  /** Where it lies, without the positions in lists. */
  path: string;
  name: string;
  value: string | number;
  replace(text: string): void;
}

/** A text that may be JSON, and that keeps its spelling unless a part of it is replaced. */
class Document {
  readonly leaves: Leaf[] = [];
  private root?: Json;
  private isChanged = false;

  constructor(
    private source: string,
    path = "",
  ) {
    const json = tryJson(source);
    if (typeof json === "object" && json) this.collect((this.root = json), path, "", 0);
    else this.leaves.push({ path, name: "", value: source, replace: (text) => (this.source = text) });
  }

  get text(): string {
    return this.isChanged ? JSON.stringify(this.root) : this.source;
  }

  private collect(part: object, path: string, name: string, depth: number): void {
    const fields = part as Record<string, Json>;
    // The pieces of several choices or tool calls take turns in a stream, and `index` tells them apart.
    const own = typeof fields.index === "number" ? `${path}[${fields.index}]` : path;
    for (const [key, value] of Object.entries(fields)) {
      const place = Array.isArray(part) ? { path, name } : { path: `${own}.${key}`, name: key };
      const replace = (text: string): void => {
        fields[key] = text;
        this.isChanged = true;
      };
      if (typeof value === "string" || typeof value === "number") this.leaves.push({ ...place, value, replace });
      else if (typeof value !== "object" || !value) continue;
      else if (depth < MAX_DEPTH) this.collect(value, place.path, place.name, depth + 1);
      else replace(REDACTED);
    }
  }
}

/** What a program reads from a stream is the texts at one place of its events, joined. */
function redactTexts(secrets: Secrets, documents: Document[], isStream: boolean): void {
  const places = new Map<string, Leaf[]>();
  for (const leaf of documents.flatMap(({ leaves }) => leaves)) {
    if (hidesByName(secrets, leaf)) leaf.replace(REDACTED);
    else if (typeof leaf.value !== "string") continue;
    else if (places.has(leaf.path)) places.get(leaf.path)!.push(leaf);
    else places.set(leaf.path, [leaf]);
  }
  for (const leaves of places.values()) {
    const pieces = leaves.map(({ value }) => value as string);
    const redacted = isStream
      ? redactPieces(pieces, secrets.find(pieces.join("")))
      : secrets.redactAcross(pieces).map((piece) => secrets.redact(piece));
    for (const [index, leaf] of leaves.entries()) if (redacted[index] !== leaf.value) leaf.replace(redacted[index]!);
  }
}

function hidesByName(secrets: Secrets, { name, value }: Leaf): boolean {
  const secrecy = secrecyOf(name);
  if (!secrecy || value === "" || value === REDACTED) return false;
  if (secrecy === "ambiguous" && (typeof value === "number" || !looksLikeCredential(value))) return false;
  secrets.hide(String(value), secrecy);
  return true;
}
