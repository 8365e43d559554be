import { ENGINES } from "../model/engines";
import type { Condition } from "../model/graph";
import { ALWAYS, type Formula, type Logic, NEVER, not } from "./bdd";
import { groupBy } from "../model/weak-memo";
import { allWays, type Wiring } from "./stations";

type Constant = NonNullable<Condition["equals"]> | null;

/** For each test of a subject, the formula for the runs in which the test passes. */
type Value = Formula[];

interface Subject {
  tests: Condition[];
  /** The sets of test results that one value can give. */
  cases: boolean[][];
  /** The subject was tested while the graph was built, so it is the same throughout a run. */
  fixed: boolean;
}

/** A change to a key, with the new value where that is written out in the source. */
export interface Change {
  key: string;
  when: Formula;
  constant?: Constant;
}

/** The state as one task or router sees it: an earlier view plus changes. Only the results of tests are tracked. */
export class StateView {
  readonly values = new Map<string, Value>();

  constructor(
    readonly before?: StateView,
    readonly changes: Change[] = [],
    /** The unknown values that these changes write. A router and the next superstep must see the same ones. */
    readonly written = new Map<string, Value>(),
  ) {}
}

const TRUTH: Condition = { subject: "", holds: true };

function passes({ equals, below, atMost }: Condition, value: Constant): boolean {
  if (below !== undefined) return typeof value === "number" && value < below;
  if (atMost !== undefined) return typeof value === "number" && value <= atMost;
  return equals === undefined ? Boolean(value) : value === equals;
}

function sameTest(a: Condition, b: Condition): boolean {
  return a.equals === b.equals && a.below === b.below && a.atMost === b.atMost;
}

/** Values that between them give every result that the tests of one subject can have. */
function samples(tests: Condition[]): Constant[] {
  const constants = tests
    .flatMap(({ equals, below, atMost }) => [equals, below, atMost])
    .filter((c) => c !== undefined);
  const numbers = constants.filter((constant) => typeof constant === "number");
  if (numbers.length === 0) {
    return [...constants, ...(constants.some((c) => typeof c === "boolean") ? [true, false] : [NaN, Infinity])];
  }
  const points = [0, ...numbers].sort((a, b) => a - b);
  const near = points.flatMap((point, i) => [point - 1, point, point + 1, (point + (points[i + 1] ?? point)) / 2]);
  const { origin } = tests[0]!;
  const isCount = origin?.kind === "length" || (origin?.kind === "member" && origin.key === "size");
  return [...constants, ...near.filter((n) => !isCount || (Number.isInteger(n) && n >= 0))];
}

function casesOf(tests: Condition[]): boolean[][] {
  const cases = samples(tests).map((value) => tests.map((test) => passes(test, value)));
  return [...new Map(cases.map((results) => [results.join(), results])).values()];
}

/** Whether all of `conditions` can hold at once. */
export function compatible(conditions: Condition[]): boolean {
  return [...groupBy(conditions, ({ subject }) => subject).values()].every((tests) =>
    casesOf(tests).some((results) => results.every((result, i) => result === tests[i]!.holds)),
  );
}

/** Turns conditions into formulas, so that two tests of the same unchanged value agree. */
export class Conditions {
  private readonly subjects = new Map<string, Subject>();
  private readonly keys: Set<string>;
  private readonly normalize: (condition: Condition) => Condition;
  private readonly built = new Map<string, Value>();

  constructor(
    private readonly logic: Logic,
    { graph, stations }: Wiring,
  ) {
    const building = [...graph.nodes, ...graph.edges, ...graph.routers].flatMap(({ when }) => when);
    const running = [...stations.values()]
      .flatMap(allWays)
      .flatMap((way) => [
        ...way.when,
        ...way.targets.flatMap(({ when }) => when),
        ...way.updates.flatMap(({ write, produced }) => produced ?? write.when),
      ]);
    this.keys = new Set(running.flatMap(({ keys = [] }) => keys));
    const lengths = new Map(
      running.flatMap(({ subject, origin }) => (origin?.kind === "length" ? [[origin.of, { subject, origin }]] : [])),
    );
    // Where an empty collection is false, `if items` and `if len(items)` are the same test.
    this.normalize = (condition) => {
      const isTruth = ENGINES[graph.language].emptyCollectionIsFalse && sameTest(condition, TRUTH);
      const length = isTruth && lengths.get(condition.subject);
      return length ? { ...condition, ...length, key: undefined } : condition;
    };
    const fixed = new Set(building.map(this.normalize).map(({ subject }) => subject));
    for (const [name, all] of groupBy([...building, ...running].map(this.normalize), ({ subject }) => subject)) {
      const tests = all.filter((test, i) => all.findIndex((other) => sameTest(test, other)) === i);
      this.subjects.set(name, { tests, cases: casesOf(tests), fixed: fixed.has(name) });
    }
  }

  dependOn(key: string): boolean {
    return this.keys.has(key);
  }

  /** Gives a function that tests conditions within one call of a node or router. `state` is what that call reads. */
  call(rank: number, state?: StateView): (conditions: Condition[]) => Formula {
    const local = new Map<string, Value>();
    const test = (condition: Condition): Formula => {
      const subject = this.subjects.get(condition.subject)!;
      const value =
        state && condition.keys && !subject.fixed
          ? this.valueAt(state, condition, rank)
          : this.unknown(subject.fixed ? this.built : local, condition.subject, rank);
      const passed = value[subject.tests.findIndex((other) => sameTest(condition, other))]!;
      return condition.holds ? passed : not(passed);
    };
    return (conditions) => this.logic.all(conditions.map(this.normalize).map(test));
  }

  private valueAt(state: StateView, condition: Condition, rank: number): Value {
    const { subject, keys = [], key } = condition;
    if (!state.before) return this.unknown(state.values, subject, rank);
    let value = state.values.get(subject);
    if (value) return value;
    const { logic } = this;
    const { tests } = this.subjects.get(subject)!;
    const changes = state.changes.filter((change) => keys.includes(change.key));
    const kept = not(logic.any(changes.map(({ when }) => when)));
    value =
      kept === NEVER
        ? tests.map(() => NEVER)
        : this.valueAt(state.before, condition, rank).map((old) => logic.and(old, kept));
    for (const [constant, group] of groupBy(changes, (change) => (key === undefined ? undefined : change.constant))) {
      const when = logic.any(group.map(({ when }) => when));
      const next =
        constant === undefined
          ? this.unknown(state.written, subject, rank)
          : tests.map((test) => (passes(test, constant) ? ALWAYS : NEVER));
      value = value.map((old, i) => logic.or(old, logic.and(when, next[i]!)));
    }
    state.values.set(subject, value);
    return value;
  }

  private unknown(values: Map<string, Value>, name: string, rank: number): Value {
    let value = values.get(name);
    if (!value) {
      const { tests, cases } = this.subjects.get(name)!;
      const picked = this.logic.pick(new Array<Formula>(cases.length).fill(ALWAYS), rank);
      value = tests.map((_test, i) => this.logic.any(picked.filter((_case, c) => cases[c]![i])));
      values.set(name, value);
    }
    return value;
  }
}
