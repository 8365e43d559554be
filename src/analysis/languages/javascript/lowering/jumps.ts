// A labelled jump becomes a flag and a plain `break`. After each loop or switch that it leaves, the flag jumps again.
import type { Span } from "../../../model/graph";
import type { Statement } from "../../../syntax/syntax";
import { type Jump, literal, named, type Source } from "./source";

function flagOf(source: Source, { kind, label }: Jump, span: Span) {
  return named(`<${kind} ${label} ${source.breakables.length}>`, span);
}

export function lowerJump(source: Source, jump: Jump, span: Span): Statement[] {
  const innermost = source.breakables.at(-1);
  if (!innermost || jump.label === undefined || jump.label === innermost.label) return [{ kind: jump.kind, ...span }];
  innermost.leaving.push(jump);
  const target = flagOf(source, jump, span);
  return [
    { kind: "expression", ...span, value: { kind: "assign", ...span, target, value: literal(true, span) } },
    { kind: "break", ...span },
  ];
}

/** Lowers a statement that `break` leaves. */
export function lowerBreakable(
  source: Source,
  label: string | undefined,
  span: Span,
  lower: () => Statement,
): Statement {
  const leaving: Jump[] = [];
  source.breakables.push({ label, leaving });
  const statement = lower();
  const flags = leaving.map((jump) => ({ jump, flag: flagOf(source, jump, span) }));
  source.breakables.pop();
  if (flags.length === 0) return statement;
  const body: Statement[] = [statement];
  for (const { jump, flag } of new Map(flags.map((each) => [each.flag.name, each])).values()) {
    body.unshift({ kind: "declare", ...span, target: flag, value: literal(false, span) });
    body.push({ kind: "if", ...span, test: flag, then: lowerJump(source, jump, span), otherwise: [] });
  }
  return { kind: "block", ...span, body };
}
