// Finds the node, key or label that the cursor is on.
import { distinct } from "../../../common/distinct";
import type { Span } from "../../model/graph";
import { contains, sameSpan } from "../../model/span";
import { indexIn, mentionsIn, type Project } from "./project";
import { SURE } from "./scope";
import { search } from "./search";
import { allGraphs, covers, type Cursor, hasKey, hasNode, type Subject, type Use, usesIn } from "./uses";

export interface NameAtCursor {
  /** One for each graph that uses the name there. */
  subjects: Subject[];
  /** The name without its quotes, or the constant that holds it. */
  span: Span;
  /** The cursor is on a constant or other expression, which the language's own tools rename. */
  isIndirect: boolean;
}

/** Longer than any name, and short enough for a pattern to stay quick on a minified line. */
const MAX_NAME = 200;

function isDeclared({ subject: { kind, text, graph, router } }: Use): boolean {
  if (kind === "label") return Boolean(router?.pathMap?.some(({ label }) => label.text === text));
  return kind === "key" ? hasKey(graph, text) : hasNode(graph, text);
}

/** The word at the cursor, and the text between the quotes around it. */
function textsAt({ texts }: Project, { file, offset }: Cursor): string[] {
  const before = texts.slice({ file, start: Math.max(0, offset - MAX_NAME), end: offset });
  const after = texts.slice({ file, start: offset, end: offset + MAX_NAME });
  const word = /[\p{ID_Continue}$]*$/u.exec(before)![0] + /^[\p{ID_Continue}$]*/u.exec(after)![0];
  const [left, right] = [before.split(/["'`]/), after.split(/["'`]/)];
  return [...new Set([word, left.at(-1)! + right[0]!, right[1] ?? "", left.at(-2) ?? ""])].filter(Boolean);
}

export function nameAt(project: Project, cursor: Cursor): NameAtCursor | undefined {
  const graphs = allGraphs(project.graphs);
  const subjectsOf = (uses: Use[]) => distinct(uses, ({ subject }) => subject.id).map(({ subject }) => subject);
  for (const text of textsAt(project, cursor)) {
    const uses = graphs.flatMap((graph) => usesIn(graph).get(text) ?? []).filter(isDeclared);
    const index = uses.length ? indexIn(project, cursor.file) : undefined;
    const mention = index && mentionsIn(project, index, text).find(({ span }) => covers(span, cursor));
    if (!mention) continue;
    const here = uses.filter(({ name }) => sameSpan(name.literal ?? name.span, mention.span));
    const subjects = here.length
      ? subjectsOf(here)
      : subjectsOf(uses.filter(({ role }) => role === "declaration")).filter((subject) => {
          const found = search(project, subject, cursor.file);
          const certain = [...found.uses, ...found.others.filter(({ certainty }) => certainty === SURE)];
          return certain.some((each) => each.mention && covers(each.mention.span, cursor));
        });
    if (subjects.length) return { subjects, span: mention.inner, isIndirect: false };
  }
  // A constant, or a function that gives its name to a node.
  const uses = graphs
    .flatMap((graph) => [...usesIn(graph).values()].flat())
    .filter((use) => covers(use.name.span, cursor) && !use.isAssumed && !use.isPrebuilt && isDeclared(use))
    .filter(
      ({ name, subject, task }) =>
        /^[\p{ID_Continue}$.]+$/u.test(project.texts.slice(name.span)) &&
        !(task && subject.kind !== "key" && contains(name.span, task.span)),
    );
  const [first] = uses;
  if (!first) return undefined;
  const isFunction = first.role === "declaration" && first.subject.kind === "node" && !first.name.literal;
  const isOwnName = project.texts.slice(first.name.span).split(".").at(-1) === first.name.text;
  return { subjects: subjectsOf(uses), span: first.name.span, isIndirect: !(isFunction && isOwnName) };
}
