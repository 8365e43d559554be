// Runs a node's or router's function on a symbolic state.
import { distinct } from "../../../common/distinct";
import { decide, expand, type Path, since, type Test, toConditions } from "../../interpreter/core/conditions";
import { Activity, type Machine } from "../../interpreter/core/machine";
import {
  type Call,
  constant,
  type Leaf,
  type ObjectValue,
  unknownAt,
  type Value,
  WHOLE_STATE,
} from "../../interpreter/core/values";
import { callValue, obstacleIn, resultOf, returnsOf } from "../../interpreter/execution/calls";
import { plainCall } from "../../interpreter/operations/arguments";
import { alternatives } from "../../interpreter/operations/choices";
import { Memory, ownFunction } from "../../interpreter/operations/result-cache";
import type { Behaviour, Outcome, Span, Unknown, ValueType } from "../../model/graph";
import { findOrigin } from "../../model/origin";
import { spanOf } from "../../model/span";
import { type Given, Runnable } from "../api/values";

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
  stateClass?: Activity["stateClass"];
  graphOf?: Activity["graphOf"];
  /** All that `read` depends on, as text, where the behaviour may be used again. */
  setting?: string;
  /** Runs something other than a function, such as a prebuilt node. */
  prebuilt?(action: Leaf, call: Call): Value | undefined;
  read(result: Result): Reading[];
  /** The outcomes of a function that could not be followed. */
  unread(unknown: (what: string) => Unknown): Reading[];
}

const MOST_OUTCOMES = 600;
const MOST_CASES = 6;

function symbolicState(m: Machine, span: Span): ObjectValue {
  const source = m.opaque(span, "it is the whole state", {
    subject: "state",
    origin: { kind: "input" },
    keys: [WHOLE_STATE],
    role: "state",
  });
  return { ...m.object(span), isState: true, rest: [{ source, when: [], span }] };
}

/** What LangGraph gives a function after the state. */
function injections(m: Machine, action: Leaf, span: Span, state: Value): Pick<Call, "args" | "more" | "named"> {
  // Every task of a run gets the same, so their tests of it agree.
  const given = (subject: string) =>
    m.opaque(span, "it comes from the run's configuration", {
      subject: `<${subject}>`,
      origin: { kind: "input" },
      pure: true,
    });
  const { injected } = m.frontEnd;
  if (!injected) return { args: [state, given("config")], more: given("more") };
  const parameters = action.kind === "function" ? (action.wraps ?? action).syntax.parameters : [];
  const asked = parameters.flatMap(({ target }) =>
    target.kind === "name" && injected.includes(target.name) ? target.name : [],
  );
  return { args: [state], named: m.object(span, Object.fromEntries(asked.map((name) => [name, given(name)]))) };
}

function resultsOf(m: Machine, task: Task, action: Leaf): (Result & { path: Path })[] {
  if (action instanceof Runnable) {
    return alternatives(m, action.action).flatMap(({ value, path }) => m.on(path, () => resultsOf(m, task, value)));
  }
  const { span } = task.action;
  const state = symbolicState(m, span);
  const call: Call = { ...plainCall(m, span, [state]), ...injections(m, action, span, state), use: "returned" };
  if (action.kind !== "function" || obstacleIn(action)) {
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

function sharedFacts([first = [], ...others]: Path[]): Path {
  return first.filter(({ test, holds }) => others.every((path) => decide(test, path) === holds));
}

/**
 * Code decides many things that make no difference to what it returns. Readings with the same effect become one,
 * under the facts that they share, unless they differ in a few facts that other code can test too.
 */
function outcomesOf(readings: (Reading & { span: Span })[], isShared: (test: Test) => boolean): Outcome[] {
  const effects = new Map<string, { effect: Omit<Outcome, "when">; paths: Path[] }>();
  for (const { path, ...effect } of readings) {
    const key = JSON.stringify(effect);
    effects.set(key, { effect, paths: [...(effects.get(key)?.paths ?? []), path] });
  }
  return [...effects.values()].flatMap(({ effect, paths }) => {
    const cases = new Map<string, Path[]>();
    for (const path of paths.length > MOST_CASES * MOST_CASES ? [sharedFacts(paths)] : paths.flatMap(expand)) {
      const key = JSON.stringify(toConditions(path.filter(({ test }) => isShared(test))));
      cases.set(key, [...(cases.get(key) ?? []), path]);
    }
    const groups = cases.size > MOST_CASES ? [[...cases.values()].flat()] : [...cases.values()];
    return groups.map((group) => ({ ...effect, when: toConditions(sharedFacts(group)) }));
  });
}

const behaviours = new Memory<Behaviour>();

export function behaviourOf(m: Machine, task: Task): Behaviour {
  const setting =
    task.setting === undefined || task.stateClass ? undefined : JSON.stringify([task.setting, ...task.types]);
  return behaviours.recallOr(m, ownFunction(task.action.value), setting, () => followAsFarAsNeeded(m, task));
}

/** Most helpers call models and services. They are followed only if something stays unknown without them. */
function followAsFarAsNeeded(m: Machine, task: Task): [Behaviour, lasts: boolean] {
  const hasty = new Activity("task", task.path);
  hasty.hasty = true;
  const behaviour = follow(m, task, hasty);
  const isVague = (outcome: Outcome) => outcome.unknownWrites ?? outcome.unknownTargets ?? outcome.assumed;
  if (!hasty.skippedHelper || !behaviour.outcomes.some(isVague)) return [behaviour, !hasty.circumstantial];
  const thorough = new Activity("task", task.path);
  return [follow(m, task, thorough), !thorough.circumstantial];
}

/** A command for the parent, from a graph that a node runs, ends the node and becomes its result. */
function handedUp({ invoked, graphOf }: Activity): Outcome[] {
  const nodes = [...invoked].flatMap((compiled) => graphOf?.(compiled)?.nodes ?? []);
  return nodes
    .flatMap(({ outcomes }) => outcomes)
    .flatMap(({ command, writes, targets, ...outcome }) =>
      command?.parent
        ? {
            ...outcome,
            when: [],
            command: { ...command, parent: false },
            writes: writes.map((write) => ({ ...write, origin: "unknown" as const, when: [] })),
            targets: targets.map((target) => ({ ...target, parent: false, when: [] })),
          }
        : [],
    );
}

function follow(m: Machine, task: Task, activity: Activity): Behaviour {
  activity.types = task.types;
  activity.stateClass = task.stateClass;
  activity.graphOf = task.graphOf;
  const { value: action, span: use } = task.action;
  const firstSubject = m.subjects;
  // A subject that was numbered before the task began may also decide how the graph is built.
  const isShared = ({ keys, origin }: Test) => {
    if (keys) return true;
    const numbered = findOrigin(origin, (part) => "id" in part);
    return !(numbered && "id" in numbered && numbered.id > firstSubject);
  };
  const finish = (readings: Reading[], span: Span) =>
    readings.map((reading) => ({ ...reading, span: spanOf(span), path: since(task.path, reading.path) }));
  let outcomes = m.attempt(activity, () => {
    const results = alternatives(m, action).flatMap(({ value, path }) => m.on(path, () => resultsOf(m, task, value)));
    const found = results.flatMap((result) =>
      finish(
        m.on(result.path, () => task.read(result)),
        result.span,
      ),
    );
    return outcomesOf(found, isShared);
  });
  if (!outcomes?.length || outcomes.length > MOST_OUTCOMES) {
    activity.circumstantial = true;
    const reason = outcomes?.length === 0 ? "it always throws" : "its function is too large to follow";
    const unread = m.attempt(new Activity("task", task.path), () =>
      task.unread((what) => unknownAt(use, what, m.opaque(use, reason))),
    );
    activity.readsUnknown ||= outcomes === undefined;
    outcomes = outcomesOf(finish(unread ?? [], use), isShared);
  }
  outcomes.push(...handedUp(activity));
  const inner = action instanceof Runnable ? action.action : action;
  return {
    span: spanOf(inner.kind === "function" ? inner.syntax : use),
    outcomes,
    reads: [...activity.reads],
    readsUnknown: activity.readsUnknown,
    mutations: distinct(activity.mutations),
    interrupts: distinct(activity.interrupts),
    exits: activity.exits,
    skippedHelper: activity.skippedHelper,
  };
}
