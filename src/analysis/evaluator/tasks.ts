// Runs a node's or router's function on a symbolic state.
import type { Behaviour, Outcome, Span, Unknown, ValueType } from "../model";
import { spanOf } from "../syntax/syntax";
import { callValue, plainCall, resultOf, returnsOf } from "./calls";
import { alternatives } from "./choices";
import { expand, type Path, since, toConditions } from "./conditions";
import { type Given, Runnable } from "./langgraph";
import { Activity, type Machine } from "./machine";
import { type Call, constant, type Leaf, type ObjectValue, unknownAt, type Value, WHOLE_STATE } from "./values";

/** One way in which a function returns. `m.path` is its path while it is being read. */
export interface Result {
  value: Leaf;
  /** The returned expression. */
  span: Span;
  /** The whole function. */
  within: Span;
}

/** An outcome before its own conditions are known; `path` may go beyond the result's. */
export type Reading = Omit<Outcome, "when" | "span"> & { path: Path };

export interface Task {
  action: Given;
  path: Path;
  types: ReadonlyMap<string, ValueType>;
  /** Runs something other than a function, such as a prebuilt node. */
  prebuilt?(action: Leaf, call: Call): Value | undefined;
  read(result: Result): Reading[];
  /** The outcomes of a function that could not be followed. */
  unread(unknown: (what: string) => Unknown): Reading[];
}

const MOST_OUTCOMES = 600;

export function symbolicState(m: Machine, span: Span): ObjectValue {
  const source = m.opaque(span, "it is the whole state", { subject: "state", keys: [WHOLE_STATE], role: "state" });
  return { ...m.object(span), isState: true, rest: [{ source, when: [], span }] };
}

function resultsOf(m: Machine, task: Task, action: Leaf): (Result & { path: Path })[] {
  if (action instanceof Runnable) {
    return alternatives(m, action.action).flatMap(({ value, path }) => m.on(path, () => resultsOf(m, task, value)));
  }
  const { span } = task.action;
  const call: Call = {
    ...plainCall(m, span, [symbolicState(m, span)]),
    more: m.opaque(span, "it comes from the run's configuration"),
    use: "returned",
  };
  if (action.kind !== "function" || action.syntax.generator) {
    const result = task.prebuilt?.(action, call) ?? (action.kind === "opaque" ? action : callValue(action, call));
    if (action.kind === "opaque") m.activity.readsUnknown = true;
    return alternatives(m, result).map(({ value, path }) => ({ value, path, span, within: span }));
  }
  const returns = returnsOf(action, call);
  const which = resultOf(returns.map(({ when }, index) => ({ when, value: constant(index) })));
  return alternatives(m, which).flatMap(({ value: index, path }) => {
    const taken = index.kind === "constant" ? returns[Number(index.value)] : undefined;
    if (!taken) return [];
    const own = returns.length === 1 ? [...path, ...taken.when] : path;
    return alternatives(m, taken.value, own).map((result) => ({ ...result, span: taken.span, within: action.syntax }));
  });
}

function distinct<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

/**
 * Helpers decide many things that make no difference to an outcome. Outcomes that differ only in tests of something
 * other than the state become one, under the conditions that they share.
 */
function merged(outcomes: Outcome[], keep: (subject: string) => boolean): Outcome[] {
  const groups = new Map<string, Outcome>();
  for (const outcome of outcomes) {
    const when = outcome.when.filter(({ keys, subject }) => keys || keep(subject));
    const key = JSON.stringify({ ...outcome, when });
    const twin = groups.get(key);
    const own = new Set(outcome.when.map((condition) => JSON.stringify(condition)));
    if (twin) twin.when = twin.when.filter((condition) => own.has(JSON.stringify(condition)));
    else groups.set(key, outcome);
  }
  return [...groups.values()];
}

export function behaviourOf(m: Machine, task: Task): Behaviour {
  const activity = new Activity("task", task.path);
  activity.types = task.types;
  const { value: action, span: use } = task.action;
  const firstSubject = m.subjects;
  const finish = (readings: Reading[], span: Span): Outcome[] =>
    readings.flatMap(({ path, ...reading }) =>
      expand(since(task.path, path)).map((facts) => ({ ...reading, span: spanOf(span), when: toConditions(facts) })),
    );
  let outcomes = m.attempt(activity, () => {
    const results = alternatives(m, action).flatMap(({ value, path }) => m.on(path, () => resultsOf(m, task, value)));
    const found = results.flatMap((result) =>
      finish(
        m.on(result.path, () => task.read(result)),
        result.span,
      ),
    );
    // A subject that was numbered before the task began may also decide how the graph is built.
    return merged(found, (subject) => !(Number(/#(\d+)/.exec(subject)?.[1]) > firstSubject));
  });
  if (!outcomes?.length || outcomes.length > MOST_OUTCOMES) {
    const reason = outcomes?.length === 0 ? "it never returns" : "its function is too large to follow";
    const unread = m.attempt(new Activity("task", task.path), () =>
      task.unread((what) => unknownAt(use, what, m.opaque(use, reason))),
    );
    activity.readsUnknown ||= outcomes === undefined;
    outcomes = finish(unread ?? [], use);
  }
  const inner = action instanceof Runnable ? action.action : action;
  return {
    span: spanOf(inner.kind === "function" ? inner.syntax : use),
    outcomes,
    reads: [...activity.reads],
    readsUnknown: activity.readsUnknown,
    mutations: distinct(activity.mutations),
    interrupts: distinct(activity.interrupts),
    exits: activity.exits,
  };
}
