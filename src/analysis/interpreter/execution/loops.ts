// A loop over something known is unrolled. The body of any other loop runs once, standing for every round.
import type { Span } from "../../model/graph";
import { assignedNames } from "../../syntax/changes";
import type { Statement } from "../../syntax/syntax";
import { assume } from "../core/conditions";
import type { Machine } from "../core/machine";
import type { Scope } from "../core/scope";
import { type Item, UNDEFINED } from "../core/values";
import { anyItem, isCertain, itemsOf, visitItem } from "../operations/collections";
import { toCondition } from "../operations/operators";
import { forgetVariables } from "../operations/variables";
import { bind } from "./patterns";

/**
 * Rounds of a `while` that are unrolled. Set-up code may add a node in each, while a task's later rounds add nothing
 * new.
 */
const MAX_ROUNDS = { task: 64, other: 2000 };

/** Keeps track of how the rounds of one loop end. */
class Rounds {
  private readonly base;
  private broke = false;
  /** No path leads to another round. */
  over = false;
  /** The last round may have left the loop. */
  mayHaveLeft = false;

  constructor(private readonly m: Machine) {
    this.base = m.path;
  }

  /** Runs one round. `certain`: the round runs exactly once, on the current path. */
  run(certain: boolean, body: () => boolean): void {
    const { m } = this;
    const { frame } = m.activity;
    const { breaks, continues } = frame;
    const returns = frame.returns.length;
    const before = m.path;
    const reachesEnd = body();
    const broke = frame.breaks > breaks;
    const continued = frame.continues > continues;
    Object.assign(frame, { breaks, continues });
    this.broke ||= broke;
    this.mayHaveLeft = broke || frame.returns.length > returns;
    if (certain && !continued) this.over = !reachesEnd;
    else m.path = broke ? assume(before, m.freshTest(), true) : before;
  }

  /** Whether the code after the loop can be reached. */
  finish(): boolean {
    if (this.broke) this.m.path = this.base;
    return this.broke || !this.over;
  }

  get hasBreak(): boolean {
    return this.broke;
  }
}

/** Steps for the rounds of one loop in a task. A loop over a table of keys needs far fewer, and arithmetic shows nothing. */
const MAX_LOOP_WORK = 10_000;

/** The items in turn. Once a task's loop has spent its steps, one item stands for all that are left. */
function* withinBudget(m: Machine, items: Item[], span: Span): Generator<Item, void, void> {
  const { activity } = m;
  const limit = activity.kind === "task" ? activity.work + MAX_LOOP_WORK : Infinity;
  for (const [index, item] of items.entries()) {
    const left = activity.work > limit ? items.slice(index) : [];
    if (left.length > 1 && left.every(isCertain))
      return yield { value: anyItem(m, m.list(span, left), span), when: [], each: UNDEFINED };
    yield item;
  }
}

export function runEach(m: Machine, loop: Statement & { kind: "each" }, scope: Scope): boolean {
  const rounds = new Rounds(m);
  const items = itemsOf(m, m.interpreter.evaluate(m, loop.source, scope, "iterated"), loop.source);
  for (const item of withinBudget(m, items, loop.source)) {
    const round = (value: typeof item.value) => {
      const inner = scope.child();
      const restore =
        item.spread || item.each ? forgetVariables(m, assignedNames(loop), scope, loop.source) : undefined;
      bind(m, loop.target, value, inner, loop.declares, loop.target);
      const reachesEnd = m.interpreter.runBlock(m, loop.body, inner);
      restore?.();
      return reachesEnd;
    };
    rounds.run(isCertain(item), () => (isCertain(item) ? round(item.value) : visitItem(m, item, loop.source, round)));
    if (rounds.over) break;
  }
  return rounds.finish();
}

export function runWhile(m: Machine, loop: Statement & { kind: "while" }, outer: Scope): boolean {
  const { test, body, update } = loop;
  const rounds = new Rounds(m);
  const endless = !test || (test.kind === "constant" && Boolean(test.value));
  const most = m.activity.kind === "task" ? MAX_ROUNDS.task : MAX_ROUNDS.other;
  let scope = outer;
  for (let count = 0; !endless && count < most; count++) {
    const asked = toCondition(m, m.interpreter.evaluate(m, test, scope));
    if (asked === false) return rounds.finish();
    if (asked !== true || rounds.mayHaveLeft) break;
    rounds.run(true, () => m.interpreter.runBlock(m, body, scope.child()));
    if (rounds.over) return rounds.finish();
    if (loop.counters) scope = withOwnCounters(m, scope, outer, loop.counters);
    if (update) m.interpreter.evaluate(m, update, scope);
  }
  rounds.run(false, () =>
    m.repeatedly(UNDEFINED, () => {
      const restore = forgetVariables(m, assignedNames(loop), scope, test ?? loop);
      const reachesEnd = m.interpreter.runBlock(m, body, scope.child());
      if (update) m.interpreter.evaluate(m, update, scope);
      restore();
      return reachesEnd;
    }),
  );
  return rounds.finish() && (!endless || rounds.hasBreak);
}

/** Gives the next round its own copy of the counters, so that this round's closures keep theirs. */
function withOwnCounters(m: Machine, current: Scope, outer: Scope, counters: string[]): Scope {
  const next = outer.child();
  for (const name of counters) next.declare(m, name, current.bindings.get(name)?.value ?? UNDEFINED);
  return next;
}
