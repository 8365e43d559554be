import { languageOf } from "../languages/registry";
import type { Finding, Fix, TextEdit } from "../model/finding";
import type { Graph } from "../model/graph";
import { groupBy, memo } from "../model/weak-memo";
import { RULE_IDS } from "../rules/catalogue";
import type { Texts } from "./texts";

const MARKER = "superstep-ignore";
/** Rule ids are separated by commas or spaces. A reason may follow, after `--` or any other punctuation. */
const COMMENT = new RegExp(`(?://|/\\*|#|^\\s*\\*).*?${MARKER}:?((?:[\\s,]+[a-z][a-z-]*)+)`);

const COMMENT_START = new RegExp(`(?://|/\\*|#)[ \\t]*${MARKER}`, "g");

function ignoredRules(line: string): string[] {
  if (!line.includes(MARKER)) return [];
  return COMMENT.exec(line)?.[1]?.split(/[\s,]+/) ?? [];
}

/** Whether a comment on the finding's line, or the one before, names its rule. */
export function isSilenced({ rule, span }: Finding, texts: Texts): boolean {
  const { line, cell } = texts.place(span);
  return [line, line - 1].some((at) => ignoredRules(texts.line(span.file, at, cell)).includes(rule));
}

/** The files in which a graph can have findings. */
const filesOf = memo(({ span, channels, nodes, edges, routers }: Graph) => {
  const tasks = [...nodes, ...routers].flatMap((task) => [task.span, task.call]);
  const spans = [span, ...tasks, ...channels.map(({ name }) => name.span), ...edges.map(({ call }) => call)];
  return [...new Set(spans.map(({ file }) => file))];
});

/**
 * A hint for each comment that silences none of `findings`. Only the files of fully understood graphs are searched,
 * since elsewhere a comment may be for a finding that this check could not make.
 */
export function unusedIgnores(graphs: Graph[], findings: Finding[], texts: Texts): Finding[] {
  const files = new Set(graphs.flatMap(filesOf));
  for (const graph of graphs) if (graph.unknown.length > 0) for (const file of filesOf(graph)) files.delete(file);
  // Which of two clashing writes gets the finding is arbitrary, so a comment at any of its places is in use.
  const places = findings.flatMap(({ rule, span, related }) =>
    [{ span }, ...related].map(({ span }) => ({ rule, span })),
  );
  const byFile = groupBy(places, ({ span }) => span.file);
  return [...files].flatMap((file) =>
    [...(texts.readFile(file) ?? "").matchAll(COMMENT_START)].flatMap(({ index, 0: written }): Finding[] => {
      const span = { file, start: index + written.length - MARKER.length, end: index + written.length };
      const { line, cell } = texts.place(span);
      const rules = ignoredRules(texts.line(file, line, cell)).filter(Boolean);
      const isSilencedHere = ({ rule, span }: Pick<Finding, "rule" | "span">) =>
        rules.includes(rule) && texts.place(span).cell === cell && [line, line + 1].includes(texts.place(span).line);
      if (byFile.get(file)?.some(isSilencedHere)) return [];
      const message = `This comment silences nothing: ${whyUnused(rules[0])}`;
      return [{ rule: "unused-ignore", severity: "hint", message, span, related: [], fixes: [] }];
    }),
  );
}

function whyUnused(rule: string | undefined): string {
  if (!rule) return `it names no rule. Write the rule's id after \`${MARKER}\`.`;
  if (!RULE_IDS.some((id) => id === rule)) return `there is no rule \`${rule}\`. Correct the id.`;
  return `this line and the next have no \`${rule}\` finding. Remove the comment, or move it to the finding.`;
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
  const { file, cell, line, column } = texts.place(span);
  const insert = (atLine: number, index: number, text: string): TextEdit[] => {
    const start = texts.offset(file, atLine, index + 1, cell);
    return [{ span: { file, start, end: start }, text }];
  };
  const [above, own] = [texts.line(file, line - 1, cell), texts.line(file, line, cell)];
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
