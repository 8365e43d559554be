// A remedy, as the edits that carry it out.
import type { Fix, TextEdit } from "../../model/finding";
import type { Host } from "../../model/host";
import { printJavaScript } from "../../languages/javascript/fixes/index";
import type { Language } from "../../model/graph";
import { printPython } from "../../languages/python/fixes/index";
import type { Printer } from "../../model/editing";
import type { Mend } from "../../model/edit-intent";
import { type Remedy, spanId } from "./rule";

const PRINTERS: Record<Language, Printer> = { javascript: printJavaScript, python: printPython };

function overlap({ span: a }: TextEdit, { span: b }: TextEdit): boolean {
  return a !== b && a.file === b.file && a.start < b.end && b.start < a.end;
}

/** Identical edits of several mends are applied once. */
function editsOf(mends: Mend[], language: Language, host: Host): TextEdit[] | undefined {
  const printed = mends.map((mend) => PRINTERS[language](mend, host));
  if (!printed.every((edits) => edits !== undefined)) return undefined;
  const all = [...new Map(printed.flat().map((edit) => [`${spanId(edit.span)} ${edit.text}`, edit])).values()];
  return all.some((a) => all.some((b) => overlap(a, b))) ? undefined : all;
}

export function toFix({ title, safe, mends, otherwise = [] }: Remedy, language: Language, host: Host): Fix {
  return { title, safe, edits: () => editsOf(mends, language, host) ?? editsOf(otherwise, language, host) ?? [] };
}
