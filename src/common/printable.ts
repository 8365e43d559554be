const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Control characters, line separators, and the marks that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** `text` on one line, with whatever a terminal would act on spelled out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) => NAMED[mark] ?? `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The same JSON, safe to show in a terminal. `JSON.stringify` leaves some of those characters as they are. */
export function printableJson(json: string): string {
  return json.replace(UNPRINTABLE, (mark) => (mark === "\n" ? mark : printable(mark)));
}

/** Indented JSON that is safe to print. */
export function jsonText(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  return printableJson(JSON.stringify(value, replacer, 2));
}
