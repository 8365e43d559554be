// Built-in objects that keep a changeable value in internal slots. The methods are taken before a test can mock them.
import { URL, URLSearchParams } from "node:url";
import { types } from "node:util";

/** Reads and restores the one value that such an object holds. */
export interface Slot {
  read(value: object): string | number;
  write(value: object, held: never): void;
  /** The text to show, where that is not what `read` gives. */
  show?(value: object): string;
}

/* eslint-disable @typescript-eslint/unbound-method -- each is called with an explicit receiver */
const { getTime, setTime, toISOString } = Date.prototype;
const { toString: queryText, append, delete: remove } = URLSearchParams.prototype;
/* eslint-enable @typescript-eslint/unbound-method */

const DATE: Slot = {
  read: (date) => getTime.call(date),
  write: (date, time: number) => setTime.call(date, time),
  show: (date) => (Number.isNaN(getTime.call(date)) ? "Invalid Date" : toISOString.call(date)),
};

const ADDRESS: Slot = {
  read: (url) => Reflect.get(URL.prototype, "href", url),
  write: (url, href: string) => Reflect.set(URL.prototype, "href", href, url),
};

const QUERY: Slot = {
  read: (query) => queryText.call(query),
  write(query, text: string) {
    for (const key of new URLSearchParams(queryText.call(query)).keys()) remove.call(query, key);
    for (const [key, value] of new URLSearchParams(text)) append.call(query, key, value);
  },
};

export function slotOf(value: object): Slot | undefined {
  if (types.isDate(value)) return DATE;
  const slot = value instanceof URL ? ADDRESS : value instanceof URLSearchParams ? QUERY : undefined;
  try {
    slot?.read(value);
    return slot;
  } catch {
    // A copy made field by field has the prototype, but not the slots.
    return undefined;
  }
}
