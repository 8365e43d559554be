// Every checkpoint holds the whole conversation, so decoding all of them takes the square of its length.
import type { Serde } from "../../seam/stored";

/** A shorter text is decoded in well under a millisecond as it is. */
const SHORT_TEXT = 2000;

/** Like `serde`, but decodes each distinct item of a channel's list only once. Those items must not be changed. */
export function sharingItems(serde: Serde): Serde {
  // A serializer of the user's own may mean anything by its JSON.
  if (serde.constructor.name !== "JsonPlusSerializer") return serde;
  const decoded = new Map<string, unknown>();
  const decode = (json: unknown): Promise<unknown> => serde.loadsTyped("json", JSON.stringify(json));

  async function decodeList(items: unknown[]): Promise<unknown[]> {
    const list = [];
    for (const item of items) {
      const text = JSON.stringify(item);
      let value = decoded.get(text);
      if (value === undefined) decoded.set(text, (value = await serde.loadsTyped("json", text)));
      list.push(value);
    }
    return list;
  }

  async function loadsTyped(type: string, data: Uint8Array | string): Promise<unknown> {
    if (type !== "json" || data.length < SHORT_TEXT) return serde.loadsTyped(type, data);
    const json = JSON.parse(typeof data === "string" ? data : new TextDecoder().decode(data)) as unknown;
    // PostgreSQL has a row for each channel's value, and SQLite one for the whole checkpoint.
    if (Array.isArray(json)) return decodeList(json);
    const { channel_values: values, versions_seen } = (json ?? {}) as Record<string, Record<string, unknown>>;
    if (!values || !versions_seen) return serde.loadsTyped(type, data);
    const lists = Object.entries(values).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
    for (const [name] of lists) values[name] = null;
    const checkpoint = (await decode(json)) as { channel_values: Record<string, unknown> };
    for (const [name, items] of lists) checkpoint.channel_values[name] = await decodeList(items);
    return checkpoint;
  }

  return Object.assign(Object.create(serde) as Serde, { loadsTyped });
}
