// Turns a file's bytes into text. Nothing is guessed: a wrong guess would make two different names look alike.

/** Python's coding line is the first line, or the second after a comment or a blank line. */
const CODING_LINE = /^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;

/** Python's names for encodings that `TextDecoder` knows under another. */
const LABELS: [RegExp, string][] = [
  [/^(utf-?8|u8)\b/, "utf-8"],
  [/^(iso-)?latin(-1\b.*)?$/, "latin1"],
  [/^(cp|ms)?936$/, "gbk"],
  [/^(cp|ms)?932$/, "shift_jis"],
  [/^((cp|ms)?949|euckr)$/, "euc-kr"],
  [/^(cp|ms)?950$/, "big5"],
  [/^mac-?roman$/, "macintosh"],
];

function labelOf(coding: string): string {
  const name = coding.toLowerCase().replaceAll("_", "-");
  return LABELS.find(([pattern]) => pattern.test(name))?.[1] ?? name;
}

/** The text without its byte-order mark. Throws, with advice for the user, if the bytes are not in their encoding. */
export function decode(file: string, bytes: Buffer): string {
  const coding = file.endsWith(".py") ? CODING_LINE.exec(bytes.toString("latin1"))?.[1] : undefined;
  try {
    return new TextDecoder(labelOf(coding ?? "utf-8"), { fatal: true }).decode(bytes);
  } catch (cause) {
    const fault = coding ? `It cannot be read as ${coding}, which its coding line names` : "It is not UTF-8 text";
    throw new Error(`${fault}. Save it as UTF-8.`, { cause });
  }
}
