// Hides IPython's own syntax from the Python parser. Every offset is kept, so a span fits the cell as it is written.

/** The cell magics that run their body as Python, in the notebook's own namespace. */
const PYTHON_CELL_MAGIC = /^%%(?:time|capture|prun|debug)(?!\w)/;
const NAME = String.raw`[\p{ID_Continue}.]+`;
/** `files = !ls` and `found = %who_ls`. */
const ASSIGNED = new RegExp(String.raw`^[\p{ID_Continue}.,()[\]*"' \t]+=[ \t]*(?=!|%[a-zA-Z])`, "u");
/** `%time` runs the rest of its line. After a semicolon, Python allows only a simple statement. */
const TIMED = /^%time[ \t]+(?![-%!\s]|(?:for|while|if|with|async|try|def|class)\b)/;
const HELP = new RegExp(String.raw`^[\p{ID_Continue}.*[\]]+\?\??\s*$`, "u");
/** IPython takes these without their `%`. No Python has a word, a space and then another word or a path. */
const BARE_MAGIC = new RegExp(
  String.raw`^(?:pip|conda|mamba|uv|cd|ls|cat|mkdir|rm|cp|mv|env|run|load_ext|autoreload|matplotlib)[ \t]+(?!(?:if|in|is|and|or|not)\b)-{0,2}[/~]?${NAME}`,
  "u",
);
/** What decides where a statement ends. A string with one quote ends with its line, even if it is left open. */
const TOKEN =
  /"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\\r\n|\\[^]|[^\\"\r\n])*"?|'(?:\\\r\n|\\[^]|[^\\'\r\n])*'?|#[^\r\n]*|\\?(?:\r\n?|\n)|[()[\]{}]/g;
const CONTINUED_LINE = /([ \t]*)((?:\\(?:\r\n?|\n)|[^\r\n])*)/y;

const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");

/** The cell as plain Python of the same length. */
export function withoutMagics(source: string): string {
  const start = source.trimStart();
  if (start.startsWith("%%") && !PYTHON_CELL_MAGIC.test(start)) return blank(source);
  let python = "";
  while (python.length < source.length) {
    CONTINUED_LINE.lastIndex = python.length;
    const [, indent = "", line = ""] = CONTINUED_LINE.exec(source)!;
    python += indent + hidden(line, indent !== "");
    python += source.slice(python.length, endOfStatement(source, python.length));
  }
  return python;
}

/** What stands for the start of `line`, or for all of it. Empty if the line is Python. */
function hidden(line: string, isInBlock: boolean): string {
  const target = ASSIGNED.exec(line)?.[0] ?? "";
  const rest = line.slice(target.length);
  const timed = TIMED.exec(rest)?.[0];
  if (timed) return target + (target ? "" : "0;").padEnd(timed.length);
  // `_` is IPython's latest result, about which the checker knows nothing.
  if (target) return `${target}_${blank(rest.slice(1))}`;
  if (!/^[%!?]/.test(line) && !HELP.test(line) && !BARE_MAGIC.test(line)) return "";
  // A block needs a statement. At the top there must be none, or a fix could put an import above `%%capture`.
  return isInBlock ? `0${blank(line.slice(1))}` : blank(line);
}

/** The start of the next line that is outside all brackets and strings. */
function endOfStatement(source: string, from: number): number {
  let depth = 0;
  TOKEN.lastIndex = from;
  for (let match = TOKEN.exec(source); match; match = TOKEN.exec(source)) {
    if ("([{".includes(match[0])) depth++;
    else if (")]}".includes(match[0])) depth--;
    else if (depth <= 0 && /^[\r\n]/.test(match[0])) return TOKEN.lastIndex;
  }
  return source.length;
}
