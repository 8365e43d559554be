import { languageOf } from "../languages/registry";
import type { Finding, Fix, TextEdit } from "../model/finding";
import type { Texts } from "./texts";

const MARKER = "superstep-ignore";
/** Rule ids are separated by commas or spaces. A reason may follow, after `--` or any other punctuation. */
const COMMENT = new RegExp(`(?://|/\\*|#|^\\s*\\*).*?${MARKER}:?((?:[\\s,]+[a-z][a-z-]*)+)`);

function ignoredRules(line: string): string[] {
  if (!line.includes(MARKER)) return [];
  return COMMENT.exec(line)?.[1]?.split(/[\s,]+/) ?? [];
}

/** Whether a comment on the finding's line, or the one before, names its rule. */
export function isSilenced({ rule, span }: Finding, texts: Texts): boolean {
  const { line } = texts.place(span);
  return [line, line - 1].some((at) => ignoredRules(texts.line(span.file, at)).includes(rule));
}

export function ignoreFix(finding: Finding, texts: Texts): Fix {
  return {
    title: `Ignore ${finding.rule} here`,
    preferred: false,
    isSafe: () => false,
    edits: () => ignoreEdits(finding, texts),
  };
}

function ignoreEdits({ rule, span }: Finding, texts: Texts): TextEdit[] {
  const { file, line, column } = texts.place(span);
  const insert = (atLine: number, index: number, text: string): TextEdit[] => {
    const start = texts.offset(file, atLine, index + 1);
    return [{ span: { file, start, end: start }, text }];
  };
  const [above, own] = [texts.line(file, line - 1), texts.line(file, line)];
  const python = languageOf(file) === "python";

  // An ignore comment covers only the next line, so the rule is added to the existing comment.
  if (ignoredRules(above).length) {
    return insert(line - 1, above.indexOf(MARKER) + MARKER.length + Number(above.includes(`${MARKER}:`)), ` ${rule},`);
  }
  const mayStartInsideText =
    above.endsWith("\\") || (python ? /"""|'''/ : /`|\$\{|\*\//).test(own.slice(0, column - 1));
  if (!mayStartInsideText) {
    return insert(line, 0, `${/^[ \t]*/.exec(own)?.[0]}${python ? "#" : "//"} ${MARKER} ${rule}\n`);
  }
  if (!python) return insert(line, column - 1, `/* ${MARKER} ${rule} */ `);
  return /"""|'''|\\$/.test(own.slice(column - 1)) ? [] : insert(line, own.length, `  # ${MARKER} ${rule}`);
}
