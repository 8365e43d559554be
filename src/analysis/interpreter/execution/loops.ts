// A loop over something known is unrolled. Any other runs once, standing for every round.
import type { Span } from "../../model/graph";
import { assignedNames } from "../../syntax/changes";
import type { Statement } from "../../syntax/syntax";
import { choice, leavesOf, replaceLeaves, widen } from "../operations/choices";
import { isCertain, itemsOf, visitItem } from "../operations/collections";
import { assume } from "../core/conditions";
import { evaluate } from "./expressions";
import type { Machine } from "../core/machine";
import { question } from "../operations/operators";
import { bind } from "./patterns";
import type { Scope } from "../core/scope";
import { runBlock } from "./statements";
import { keysOf } from "../operations/taint";
import { type Leaf, UNDEFINED } from "../core/values";

const MOST_ROUNDS = { task: 64, other: 2000 };

/**
 * Lets variables that a loop assigns hold what an earlier round left in them. The function that it returns takes
 * that stand-in out again: by then each variable also holds whatever a round can assign.
 */
export function forgetVariables(m: Machine, names: Set<string>, scope: Scope, span: Span): () => void {
  const restores = [...names].flatMap((name) => {
    const binding = scope.owner(name)?.bindings.get(name);
    if (!binding || binding.pending || leavesOf(binding.value).every(({ kind }) => kind === "native")) return [];
    const before = binding.value;
    const round: { left: Leaf[] } = { left: [] };
    const earlier = m.opaque(span, `\`${name}\` changes in a loop`, {
      keys: keysOf(m, [before]),
      role: "earlier-round",
      earlier: { round },
    });
    binding.value = choice(m.freshTest(), before, earlier);
    return () => {
      round.left = leavesOf(binding.value);
      binding.value = widen(
        m,
        replaceLeaves(binding.value, (leaf) => (leaf === earlier ? before : leaf)),
        span,
      );
    };
  });
  return () => restores.forEach((restore) => restore());
}

/** Keeps track of how the rounds of one loop end. */
class Rounds {
  private readonly base;
  private broke = false;
  /** No way leads to another round. */
  over = false;
  /** The last round may have left the loop. */
  mayHaveLeft = false;

  constructor(private readonly m: Machine) {
    this.base = m.path;
  }

  /** Runs one round. `certain`: it runs exactly once, on the current path. */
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

export function runEach(m: Machine, loop: Statement & { kind: "each" }, scope: Scope): boolean {
  const rounds = new Rounds(m);
  for (const item of itemsOf(m, evaluate(m, loop.source, scope), loop.source)) {
    const round = (value: typeof item.value) => {
      const inner = scope.child();
      const restore =
        item.spread || item.each ? forgetVariables(m, assignedNames(loop), scope, loop.source) : undefined;
      bind(m, loop.target, value, inner, loop.declares, loop.target);
      const reachesEnd = runBlock(m, loop.body, inner);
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
  const most = m.activity.kind === "task" ? MOST_ROUNDS.task : MOST_ROUNDS.other;
  let scope = outer;
  for (let count = 0; !endless && count < most; count++) {
    const asked = question(m, evaluate(m, test, scope));
    if (asked === false) return rounds.finish();
    if (asked !== true || rounds.mayHaveLeft) break;
    rounds.run(true, () => runBlock(m, body, scope.child()));
    if (rounds.over) return rounds.finish();
    if (loop.counters) scope = withOwnCounters(m, scope, outer, loop.counters);
    if (update) evaluate(m, update, scope);
  }
  rounds.run(false, () =>
    m.repeatedly(UNDEFINED, () => {
      const restore = forgetVariables(m, assignedNames(loop), scope, test ?? loop);
      const reachesEnd = runBlock(m, body, scope.child());
      if (update) evaluate(m, update, scope);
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
