// Finds a text in all that a superstep was given, did and wrote.
import { type Step, taskOf, type Values } from "../../recording";
import type { Failure, Ref } from "../../runtime/protocol";
import type { Match, Span } from "../view";
import { editsOf } from "./edits";
import { characterBoundary, clip } from "./lines";
import { numberedName, taskName } from "./names";

/** Characters on each side of a match: enough to recognise the sentence. */
const CONTEXT_WIDTH = 40;
/** Twice what a probe records, so that only a damaged file is cut short, and well within the stack. */
const MAX_DEPTH = 400;

/** A value is no match if the text came from one of its `sources`. */
type Place = [where: string, value: Ref | undefined, sources?: (Ref | undefined)[]];

export class Search {
  private readonly pattern: RegExp;
  /** Values share their parts and never change, so each is read once. */
  private readonly excerpts = new Map<number, Span[] | undefined>();

  constructor(
    private readonly values: Values,
    text: string,
  ) {
    this.pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  }

  /** The first `most` places of `step` that hold the text, without those of its subgraphs. */
  matches(step: Step, most: number): Match[] {
    return this.among([...placesBefore(step), ...placesAfter(step)], most);
  }

  /** The step where the text first appeared. A subgraph runs before the step around it has an update. */
  firstIn(steps: Step[]): Step | undefined {
    for (const step of steps) {
      if (this.among(placesBefore(step), 1).length > 0) return step;
      const inner = this.firstIn(step.tasks.flatMap(({ runs }) => runs.flatMap((run) => run.steps)));
      if (inner || this.among(placesAfter(step), 1).length > 0) return inner ?? step;
    }
    return undefined;
  }

  private among(places: Iterable<Place>, most: number): Match[] {
    const matches: Match[] = [];
    for (const [where, value, sources] of places) {
      const excerpt = sources?.some((source) => this.find(source)) ? undefined : this.find(value);
      if (excerpt && matches.push({ where: clip(where, 3 * CONTEXT_WIDTH), excerpt }) >= most) break;
    }
    return matches;
  }

  private find(value: Ref | undefined, depth = 0): Span[] | undefined {
    if (value === undefined || value === null || depth > MAX_DEPTH) return undefined;
    if (!Array.isArray(value)) return this.inText(String(value));
    if (!this.excerpts.has(value[0])) this.excerpts.set(value[0], this.inParts(value, depth));
    return this.excerpts.get(value[0]);
  }

  private inParts(value: Ref, depth: number): Span[] | undefined {
    const { values } = this;
    const node = values.node(value)!;
    if ("text" in node) return this.inText(values.text(value) ?? node.text);
    if (!("items" in node || "entries" in node)) return undefined;
    // A growing list builds on the one before, so only its new items can hold what that one did not.
    const isBaseClear = node.base !== undefined && this.excerpts.has(node.base) && !this.excerpts.get(node.base);
    const own = "items" in node ? node.items : node.entries.flat();
    const parts = isBaseClear
      ? own
      : [...values.items(value), ...[...values.fields(value), ...values.pairs(value)].flat()];
    for (const part of parts) {
      const excerpt = this.find(part, depth + 1);
      if (excerpt) return excerpt;
    }
    return undefined;
  }

  private inText(text: string): Span[] | undefined {
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    const [start, end] = [match.index, match.index + match[0].length];
    const from = characterBoundary(text, Math.max(0, start - CONTEXT_WIDTH));
    const spans: Span[] = [
      { text: (from > 0 ? "…" : "") + text.slice(from, start) },
      { text: clip(match[0], 3 * CONTEXT_WIDTH), mark: "added" },
      { text: clip(text.slice(end, end + CONTEXT_WIDTH + 1), CONTEXT_WIDTH) },
    ];
    return spans.map((span) => ({ ...span, text: span.text.replace(/\s+/g, " ") }));
  }
}

const textOf = (error: Failure | undefined) => error && `${error.name}: ${error.message}`;

function* placesBefore(step: Step): Generator<Place> {
  const { run, index, tasks } = step;
  // A later turn or a subgraph starts from what earlier steps wrote.
  if (index === 0 && !run.parent?.task && run.conversation[0] === run) {
    for (const [channel, value] of run.initial) yield [`${channel} at the start`, value];
  }
  if (index === 0) yield ["resume value", run.resume?.value];
  for (const task of tasks) {
    if (task.argument !== undefined) yield [`argument of ${numberedName(task)}`, task.argument];
    for (const { kind, name, input, settings, output, error, exchanges } of task.calls) {
      yield [`${kind === "model" ? "prompt" : "arguments"} of ${name}`, input];
      yield [`settings of ${name}`, settings];
      if (kind === "http") yield [`address of ${name}`, exchanges[0]?.request.url];
      yield [`${kind === "model" ? "answer" : "result"} of ${name}`, output];
      yield [`error of ${name}`, textOf(error)];
    }
  }
}

function* placesAfter(step: Step): Generator<Place> {
  for (const task of step.tasks) {
    const { interrupts = [], answers = [], routes = [], dropped = [], parentUpdate = [], error } = task;
    const lists = {
      interrupt: interrupts,
      answer: answers,
      route: routes,
      update: [...dropped, ...parentUpdate].flat(),
    };
    for (const [what, list] of Object.entries(lists)) {
      for (const value of list) yield [`${what} of ${numberedName(task)}`, value];
    }
    if (error) yield [`error of ${numberedName(task)}`, textOf(error)];
  }
  for (const { name, old, updates, result, error } of step.channels) {
    for (const { task, value } of updates)
      yield [`${name}, from ${taskName(taskOf(step, task)?.node ?? "a task")}`, value];
    // A reducer can make a text that is in none of its updates.
    yield [`result of ${name}`, result, [old, ...updates.map(({ value }) => value)]];
    yield [`error of ${name}`, textOf(error)];
  }
  for (const { channel, value } of step.mutations) yield [`${channel}, changed in place`, value];
  for (const { channel, value, old } of editsOf(step)) yield [`${channel}, edited`, value, [old]];
  if (step === step.run.steps.at(-1) && !step.tasks.some(({ error }) => error)) yield ["error", textOf(step.run.error)];
}
