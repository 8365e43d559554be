// Fixes to the calls that compile and invoke a graph.
import { ts } from "ts-morph";
import type { IntentOf } from "../../../model/edit-intent";
import { expected } from "../../../model/editing";
import type { TextEdit } from "../../../model/finding";
import { imported } from "./imports";
import { property, type Source, unwrap } from "./source";
import { isMethodCall } from "./updates";

const INVOKING = ["invoke", "stream", "streamEvents"];

/** Adds an option to the object at `index` among the call's arguments, or adds that object. */
function addOption(source: Source, call: ts.CallExpression, index: number, name: string, value: string): TextEdit[] {
  if (call.arguments.length === index) return source.append(call, [`{ ${name}: ${value} }`]);
  const given = source.resolve(expected(call.arguments[index]));
  const options = expected(ts.isObjectLiteralExpression(given) && given);
  expected(!property(options, name) && !options.properties.some(ts.isSpreadAssignment));
  return source.append(options, [`${name}: ${value}`]);
}

export function addCheckpointer(source: Source, { call }: IntentOf<"add-checkpointer">): TextEdit[] {
  const [MemorySaver, imports] = imported(source, "MemorySaver");
  // The call is `compile`, or that of a function which makes an agent or an entrypoint.
  const node = source.at({ ...call, start: call.end - 1 });
  const made = expected(ts.isCallExpression(node) && node);
  const [first] = made.arguments;
  const saver = `new ${MemorySaver}()`;
  if (first && ts.isStringLiteralLike(first))
    return [...imports, source.replace(first, `{ name: ${first.getText()}, checkpointer: ${saver} }`)];
  return [...imports, ...addOption(source, made, 0, "checkpointer", saver)];
}

export function addThread(source: Source, { call: span }: IntentOf<"add-thread">): TextEdit[] {
  const call = source.call(span, ...INVOKING);
  const [, config] = call.arguments;
  if (config && source.resolve(config).getText().includes("thread_id")) return [];
  // One fixed thread in a function or a loop would mix the runs of different callers.
  expected(source.plainBlockAt(span) !== undefined);
  return addOption(source, call, 1, "configurable", `{ thread_id: ${source.string("1")} }`);
}

export function addEntry(source: Source, { call, node }: IntentOf<"add-entry">): TextEdit[] {
  const dot = source.call(call, "compile").expression.getChildAt(1).getStart();
  const [START, imports] = imported(source, "START");
  return [...imports, source.insert(dot, `.addEdge(${START}, ${source.string(node)})${source.breakBefore(dot) ?? ""}`)];
}

export function onlyNewInput(source: Source, { call, keys }: IntentOf<"only-new-input">): TextEdit[] {
  const input = source.resolve(expected(source.call(call, ...INVOKING).arguments[0]));
  return keys.map((key) => {
    const entry = property(expected(ts.isObjectLiteralExpression(input) && input), key);
    const value = unwrap(expected(entry && ts.isPropertyAssignment(entry) && entry).initializer);
    // With one part that is not written out, that part is the old list.
    if (ts.isArrayLiteralExpression(value)) {
      const [old, ...added] = value.elements;
      return source.removeItem(expected(old && ts.isSpreadElement(old) && !added.some(ts.isSpreadElement) && old));
    }
    const [added, another] = expected(isMethodCall(value, "concat") && value).arguments;
    const isWrittenOut =
      added && !another && ts.isArrayLiteralExpression(added) && !added.elements.some(ts.isSpreadElement);
    return source.replace(value, expected(isWrittenOut && added).getText());
  });
}
