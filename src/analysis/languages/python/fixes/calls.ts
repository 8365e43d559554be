// Fixes to the calls that compile and invoke a graph.
import type { IntentOf } from "../../../model/edit-intent";
import { expected } from "../../../model/editing";
import type { TextEdit } from "../../../model/finding";
import { child, type Node } from "../lowering/tree";
import { imported } from "./imports";
import { enclosing, type Source, unwrap } from "./source";
import { operatorOf } from "./updates";

const INVOKING = ["invoke", "ainvoke", "stream", "astream", "astream_events"];

function hasSplat({ children }: Node): boolean {
  return children.some(({ type }) => type.endsWith("_splat"));
}

export function addCheckpointer(source: Source, { call }: IntentOf<"add-checkpointer">): TextEdit[] {
  // The call is `compile`, or that of a function which makes an agent or an entrypoint.
  const list = source.at({ start: call.end - 1, end: call.end });
  const position = /^(compile|(\w+\.)*entrypoint)\b/.test(source.textOf(call)) ? 0 : -1;
  expected(list.type === "argument_list" && !hasSplat(list) && !source.argument(list, "checkpointer", position));
  const [InMemorySaver, imports] = imported(source, "InMemorySaver", list.start);
  return [...imports, ...source.append(list, [`checkpointer=${InMemorySaver}()`])];
}

export function addThread(source: Source, { call }: IntentOf<"add-thread">): TextEdit[] {
  const { list } = source.call(call, ...INVOKING);
  const given = source.argument(list, "config", 1);
  const config = given && source.resolve(given);
  if (config && source.textOf(config).includes("thread_id")) return [];
  // One fixed thread in a function or a loop would mix the runs of different callers.
  expected(!hasSplat(list) && source.plainBlockAt(call) !== undefined);
  const entry = `${source.string("configurable")}: {${source.string("thread_id")}: ${source.string("1")}}`;
  if (!config) return source.append(list, [`config={${entry}}`]);
  expected(config.type === "dictionary" && !hasSplat(config) && !source.textOf(config).includes("configurable"));
  return source.append(config, [entry]);
}

export function addEntry(source: Source, { call, node }: IntentOf<"add-entry">): TextEdit[] {
  const { receiver, dot } = source.call(call, "compile");
  const [START, imports] = imported(source, "START", receiver.start);
  const edge = `.add_edge(${START}, ${source.string(node)})`;
  const statement = enclosing(receiver, /_statement$/);
  const gap = statement && receiver.type === "identifier" && source.breakBefore(statement.start);
  return [
    ...imports,
    gap ? source.insert(statement.start, source.textOf(receiver) + edge + gap) : source.insert(dot, edge),
  ];
}

export function onlyNewInput(source: Source, { call, keys }: IntentOf<"only-new-input">): TextEdit[] {
  const input = source.resolve(expected(source.argument(source.call(call, ...INVOKING).list, "input", 0)));
  return keys.map((key) => {
    const pair = expected(input.children.find((each) => source.stringValue(child(each, "key")) === key));
    const value = unwrap(expected(child(pair, "value")));
    const [old, added] = value.children;
    // With one part that is not written out, that part is the old list.
    if (value.type === "list") {
      expected(old?.type === "list_splat" && value.children.slice(1).every(({ type }) => type !== "list_splat"));
      return source.removeItem(old!);
    }
    expected(operatorOf(value) === "+" && added?.type === "list" && !hasSplat(added) && !operatorOf(old!));
    return source.edit(old!.start, added!.start, "");
  });
}
