// The grammar lacks a few forms of valid Python. They are rewritten as forms that it has, with every offset kept.

const STRING = String.raw`"""(?:\\[^]|[^\\])*?"""|'{3}(?:\\[^]|[^\\])*?'{3}|"(?:\\[^]|[^\\"\n])*"|'(?:\\[^]|[^\\'\n])*'`;
const TOKEN = new RegExp(
  String.raw`(?<prefix>\b[a-zA-Z]{1,2})?(?:${STRING})|(?<generic>\b(?:class|def|type)[ \t]+[\p{ID_Continue}]+[ \t]*\[)|#.*|\\?\r?\n|[()[\]{},=]`,
  "gu",
);

/**
 * Joins the lines inside brackets, since the grammar ends a block at one that is indented less. Blanks the defaults of
 * type parameters (3.13), and turns template strings (3.14) into f-strings.
 */
export function respell(text: string): string {
  const characters = text.split("");
  const blank = (start: number, end: number) => characters.fill(" ", start, end);
  let depth = 0;
  let inTypeParameters = false;
  let defaultStart: number | undefined;
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    if (inTypeParameters && depth === 1) {
      if (token === "=") defaultStart = index;
      if (token === "," || token === "]") {
        blank(defaultStart ?? index, index);
        defaultStart = undefined;
        inTypeParameters = token === ",";
      }
    }
    if (groups?.generic) inTypeParameters = ++depth === 1;
    else if (/^[([{]$/.test(token)) depth++;
    else if (/^[)\]}]$/.test(token)) depth--;
    else if (depth > 0 && /^[#\\\r\n]/.test(token)) blank(index, index + token.length);
    else if (/^(r?t|tr)$/i.test(groups?.prefix ?? "")) characters[index + token.search(/t/i)] = "f";
  }
  return characters.join("");
}
