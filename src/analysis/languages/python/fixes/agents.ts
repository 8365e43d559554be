// Fixes to an agent's middleware.
import type { IntentOf } from "../../../model/edit-intent";
import { expected } from "../../../model/editing";
import type { TextEdit } from "../../../model/finding";
import { child } from "../lowering/tree";
import { imported } from "./imports";
import { enclosing, type Source } from "./source";

const TAKES_JUMPS = /^(\w+\.)*((before|after)_(agent|model)|hook_config)\b/;

export function declareJump(source: Source, { place, isList, target }: IntentOf<"declare-jump">): TextEdit[] {
  const node = source.at(place);
  if (isList) return source.append(expected(node.type === "list" && node), [source.string(target)]);
  const definition = expected(enclosing(node, /^(function_definition|lambda)$/));
  expected(definition.type === "function_definition");
  const option = `can_jump_to=[${source.string(target)}]`;
  const decorator = definition.parent?.children
    .flatMap(({ type, children }) => (type === "decorator" ? children.slice(0, 1) : []))
    .find((each) => TAKES_JUMPS.test(source.textOf(each)));
  if (decorator?.type === "call") {
    const list = expected(child(decorator, "arguments"));
    expected(!source.argument(list, "can_jump_to"));
    return source.append(list, [option]);
  }
  if (decorator) return [source.insert(decorator.end, `(${option})`)];
  const [hookConfig, imports] = imported(source, "hook_config", definition.start);
  const gap = expected(source.breakBefore(definition.start));
  return [...imports, source.insert(definition.start, `@${hookConfig}(${option})${gap}`)];
}
