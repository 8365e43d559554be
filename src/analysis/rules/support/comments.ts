// Keeps the comments that lie inside the code that a fix removes.
import type { TextEdit } from "../../model/finding";
import type { Language } from "../../model/graph";
import type { Host } from "../../model/host";

/** Each matches a string, so that a comment mark inside it is passed over, or captures a comment. */
const TOKENS: Record<Language, RegExp> = {
  javascript: /(["'`])(?:\\.|(?!\1)[^\\])*\1|(?<comment>\/\/[^\r\n]*|\/\*.*?\*\/)/gs,
  python: /("""|'''|["'])(?:\\.|(?!\1)[^\\])*\1|(?<comment>#[^\r\n]*)/gs,
};

/** The edits, plus those that put each removed comment on a line above its code. Nothing if no line can go there. */
export function keepComments(edits: TextEdit[], language: Language, host: Host): TextEdit[] | undefined {
  const kept: TextEdit[] = [];
  for (const { span } of edits) {
    const text = host.readFile(span.file) ?? "";
    const lost = [...text.slice(span.start, span.end).matchAll(TOKENS[language])]
      .flatMap(({ groups }) => groups?.comment ?? [])
      .filter((comment) => !edits.some((edit) => edit.text.includes(comment)));
    if (lost.length === 0) continue;
    const start = Math.max(...["\n", "\r"].map((mark) => text.slice(0, span.start).lastIndexOf(mark))) + 1;
    const isInsideText =
      text.slice(0, start).trimEnd().endsWith("\\") || /"""|'''|`/.test(text.slice(start, span.start));
    const isEdited = edits.some(
      ({ span: other }) => other.file === span.file && other.start < start && start < other.end,
    );
    if (isInsideText || isEdited) return undefined;
    const indentation = /^[ \t]*/.exec(text.slice(start))![0];
    const newline = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
    kept.push({
      span: { ...span, start, end: start },
      text: lost.map((comment) => indentation + comment + newline).join(""),
    });
  }
  return [...kept, ...edits];
}
