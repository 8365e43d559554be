// Fixes to an agent's middleware.
import { ts } from "ts-morph";
import type { IntentOf } from "../../../model/edit-intent";
import { expected } from "../../../model/editing";
import type { TextEdit } from "../../../model/finding";
import { type Source, unwrap } from "./source";

export function declareJump(source: Source, { place, isList, target }: IntentOf<"declare-jump">): TextEdit[] {
  const node = source.at(place);
  if (isList) {
    const list = unwrap(expected(ts.isExpression(node) && node));
    return source.append(expected(ts.isArrayLiteralExpression(list) && list), [source.string(target)]);
  }
  const option = `canJumpTo: [${source.string(target)}]`;
  const entry = node.parent;
  const name = node.getText();
  if (ts.isShorthandPropertyAssignment(entry)) return [source.insert(entry.end, `: { ${option}, hook: ${name} }`)];
  const close = source.insert(entry.end, " }");
  if (ts.isMethodDeclaration(entry)) {
    const modifiers = source.text.slice(entry.getStart(), node.getStart());
    return [source.edit(entry.getStart(), node.end, `${name}: { ${option}, ${modifiers}hook`), close];
  }
  const { initializer } = expected(ts.isPropertyAssignment(entry) && entry);
  const value = unwrap(initializer);
  if (ts.isObjectLiteralExpression(value)) return source.append(value, [option]);
  // A name may stand for an object that has the hook.
  expected(ts.isFunctionLike(source.resolve(value)) || ts.isFunctionLike(value));
  return [source.insert(initializer.getStart(), `{ ${option}, hook: `), close];
}
