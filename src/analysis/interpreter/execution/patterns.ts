// Assignment and destructuring.
import type { Span } from "../../model/graph";
import type { Expression, Pattern } from "../../syntax/syntax";
import type { Machine } from "../core/machine";
import type { Scope } from "../core/scope";
import { DELETED, type Value } from "../core/values";
import { mapChoice, replaceLeaves } from "../operations/choices";
import { knownItems } from "../operations/collections";
import { derive } from "../operations/derive";
import { copyInto } from "../operations/in-place";
import { getComputed, getMember, setMember } from "../operations/members";
import { writeVariable } from "../operations/variables";

/** A default applies to a value that is known to be missing. An unknown value stays as it is. */
export function withFallback(m: Machine, value: Value, fallback: Expression | undefined, scope: Scope): Value {
  if (!fallback) return value;
  return replaceLeaves(value, (leaf) =>
    leaf.kind === "constant" && leaf.value === undefined ? m.interpreter.evaluate(m, fallback, scope) : leaf,
  );
}

/** Declares or assigns the names in `pattern`. `span` is the whole assignment, and `source` the value's expression. */
export function bind(
  m: Machine,
  pattern: Pattern,
  value: Value,
  scope: Scope,
  declares: boolean,
  span: Span,
  source = span,
): void {
  const bindPart = (target: Pattern, part: Value, fallback?: Expression) =>
    bind(m, target, withFallback(m, part, fallback, scope), scope, declares, span, source);
  switch (pattern.kind) {
    case "name":
      if (declares) scope.declare(m, pattern.name, value);
      else writeVariable(m, scope, pattern.name, value, pattern);
      return;
    case "member": {
      const owner = m.interpreter.evaluate(m, pattern.object, scope);
      return setMember(
        m,
        owner,
        m.interpreter.evaluate(m, pattern.key, scope),
        { value, key: pattern.key, span: source },
        span,
      );
    }
    case "list-pattern": {
      pattern.items.forEach((item, index) => {
        if (item) bindPart(item.target, getMember(m, value, String(index), item.target), item.fallback);
      });
      if (!pattern.rest) return;
      const rest = mapChoice(m, value, pattern, (leaf) => {
        const values = knownItems(m, leaf, pattern)?.slice(pattern.items.length);
        return values ? m.listOf(pattern, values) : derive(m, `from${pattern.items.length}`, [leaf], pattern);
      });
      return bindPart(pattern.rest, rest);
    }
    case "object-pattern": {
      const keys = pattern.entries.map(({ key: expression, target, fallback }) => {
        const key = m.interpreter.evaluate(m, expression, scope);
        bindPart(target, getComputed(m, value, key, target), fallback);
        return key;
      });
      if (!pattern.rest) return;
      const rest = m.object(pattern.rest);
      copyInto(m, rest, value, pattern.rest);
      for (const key of keys) setMember(m, rest, key, { value: DELETED, key: pattern, span: pattern }, pattern);
      return bindPart(pattern.rest, rest);
    }
  }
}
