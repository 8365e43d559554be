// What the code around a call of a graph may take from the result, read from its syntax alone. The interpreter does
// not follow a result through a stream, and a key's name is enough to tell that someone waits for it.
import type { Machine } from "../../interpreter/core/machine";
import type { Name, Span } from "../../model/graph";
import { contains, spanOf } from "../../model/span";
import { memo } from "../../model/weak-memo";
import { walk } from "../../syntax/changes";
import type { Expression, Statement } from "../../syntax/syntax";
import { stackOf } from "./call-stack";

/** The names of the members that a statement reads, apart from methods. */
const membersReadIn = memo((statement: Statement): Name[] => {
  const keys: Expression[] = [];
  const notRead = new Set<unknown>();
  walk(statement, (node) => {
    if (node.kind === "assign") notRead.add(node.target);
    else if (node.kind === "member" && !notRead.has(node)) keys.push(node.key);
    else if (node.kind === "object-pattern") keys.push(...node.entries.map(({ key }) => key));
    else if (node.kind === "binary" && node.operator === "in") keys.push(node.left);
    else if (node.kind === "call" && node.callee.kind === "member") {
      const { key } = node.callee;
      const [first] = node.args;
      notRead.add(node.callee);
      if (key.kind === "constant" && /^(get|pop)$/.test(String(key.value)) && first?.kind === "constant")
        keys.push(first);
    }
    return true;
  });
  return keys.flatMap((key) =>
    key.kind === "constant" && typeof key.value === "string" ? { text: key.value, span: spanOf(key) } : [],
  );
});

function definesCode(statement: Statement): boolean {
  const written = statement.kind === "expression" ? statement.value : statement;
  const value = written.kind === "declare" || written.kind === "assign" ? written.value : undefined;
  return value?.kind === "function" || value?.kind === "class";
}

/** The members that are read from the statement of the call at `site` onwards, in its function and in that one's callers. */
export function readsAfterCall(m: Machine, site: Span): Name[] {
  const stack = stackOf(m.activity.frame);
  return stack.flatMap((frame, index) => {
    const call = index === 0 ? site : stack[index - 1]!.call?.span;
    const body = frame.function?.body ?? (call && m.modules.get(call.file)?.syntax.body);
    const start = call && body ? body.findIndex((statement) => contains(statement, call)) : -1;
    if (start < 0) return [];
    return body!
      .slice(start)
      .filter((statement) => !definesCode(statement))
      .flatMap(membersReadIn);
  });
}
