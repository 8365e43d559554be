import type { Expression, Statement } from "../syntax/syntax";
import { assume, type Path, since } from "./conditions";
import { evaluate } from "./expressions";
import { runEach, runWhile } from "./loops";
import type { Machine } from "./machine";
import { question } from "./operators";
import { bind } from "./patterns";
import type { Scope } from "./scope";
import { constant, UNDEFINED } from "./values";

/** Runs statements, and tells whether their end can be reached. It leaves the path on which it is reached. */
export function runBlock(m: Machine, statements: Statement[], scope: Scope): boolean {
  return statements.every((statement) => run(m, statement, scope));
}

/** Runs blocks of which exactly one really runs, each on its own path, and joins those that reach their end. */
function runArms(m: Machine, arms: [Path, Statement[]][], scope: Scope): boolean {
  const base = m.path;
  const { frame } = m.activity;
  const jumps = frame.breaks + frame.continues;
  const ends = arms.flatMap(([path, body]) => m.on(path, () => (runBlock(m, body, scope.child()) ? [m.path] : [])));
  const [first, second] = ends;
  if (first && !second) m.path = first;
  // Some ways through the arms have jumped, and no conjunction says which.
  else if (frame.breaks + frame.continues > jumps) m.path = assume(base, m.freshTest(), true);
  return ends.length > 0;
}

function runTry(m: Machine, { body, handlers, cleanup }: Statement & { kind: "try" }, scope: Scope): boolean {
  const arms: [Path, Statement[]][] = [];
  const base = m.path;
  let path = base;
  for (const block of [body, ...handlers]) {
    const test = m.freshTest();
    const isLast = arms.length === handlers.length;
    arms.push([isLast ? path : assume(path, test, true), block]);
    path = assume(path, test, false);
  }
  const reachesEnd = runArms(m, arms, scope);
  return m.on(base, () => runBlock(m, cleanup, scope.child())) && reachesEnd;
}

function run(m: Machine, statement: Statement, scope: Scope): boolean {
  m.spend(1);
  const { frame } = m.activity;
  switch (statement.kind) {
    case "declare": {
      const { target, value } = statement;
      const compute = () => (value ? evaluate(m, value, scope) : UNDEFINED);
      const lazy = statement.lazy ?? (!scope.parent && !scope.module.eager);
      if (lazy && target.kind === "name") scope.declare(m, target.name, UNDEFINED, compute);
      else bind(m, target, compute(), scope, true, statement);
      return true;
    }
    case "expression":
      return evaluate(m, statement.value, scope, "discarded").kind !== "never" || !frame.function;
    case "return": {
      if (statement.value?.kind === "conditional") {
        // Each arm is a return of its own, so that a finding or a fix can point at it.
        const { test, then, otherwise } = statement.value;
        const arm = (value: Expression): Statement[] => [{ ...statement, value }];
        return run(m, { ...statement, kind: "if", test, then: arm(then), otherwise: arm(otherwise) }, scope);
      }
      const value = statement.value ? evaluate(m, statement.value, scope, "returned") : constant(undefined, statement);
      frame.returns.push({ when: since(frame.base, m.path), value, span: statement.value ?? statement });
      return false;
    }
    case "throw":
      m.activity.exits = true;
      return false;
    case "break":
      frame.breaks++;
      return false;
    case "continue":
      frame.continues++;
      return false;
    case "if": {
      const asked = question(m, evaluate(m, statement.test, scope));
      if (typeof asked === "boolean") return runBlock(m, asked ? statement.then : statement.otherwise, scope.child());
      const arm = (holds: boolean, body: Statement[]): [Path, Statement[]] => [assume(m.path, asked.test, holds), body];
      return runArms(m, [arm(asked.holds, statement.then), arm(!asked.holds, statement.otherwise)], scope);
    }
    case "block": {
      const { path } = m;
      const { breaks } = frame;
      const reachesEnd = runBlock(m, statement.body, scope.child());
      if (!statement.breakable || frame.breaks === breaks) return reachesEnd;
      frame.breaks = breaks;
      m.path = path;
      return true;
    }
    case "each":
      return runEach(m, statement, scope);
    case "while":
      return runWhile(m, statement, scope);
    case "try":
      return runTry(m, statement, scope);
  }
}
