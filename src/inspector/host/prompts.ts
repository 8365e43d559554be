// A model's prompt as a conversation, marked with how it differs from an earlier one.
import { diffArrays } from "diff";
import { type Call, diff, isMessage, preview, readMessage, type Values } from "../../recording";
import type { Ref } from "../../runtime/protocol";
import type { Line } from "../view";
import { spansOf } from "./differences";
import { clip, count, lineOf, showMessage } from "./lines";

/** Finding the shortest edit takes the square of its length. Past this, the prompt counts as all new. */
const MAX_EDITS = 400;
/** With less than this share of its text kept, a message was replaced, and marking its words would not help. */
const MIN_SHARE_KEPT = 0.3;
/** Tells the arguments of tool calls apart, without writing out a huge one. */
const ARGUMENTS_WIDTH = 2000;
/** A longer stretch of messages would push the answer out of view, so its middle is folded. */
const [FIRST_SHOWN, LAST_SHOWN] = [1, 4];
/** About four lines, so that the answer stays in view below a long system prompt. */
const MESSAGE_WIDTH = 280;

/** Whether `call` sent a list of chat messages, and not a text or a provider's form that is not known. */
export function hasConversation(values: Values, { kind, input }: Call): boolean {
  return kind === "model" && values.items(input).some((item) => isMessage(values, item));
}

export function promptLines(values: Values, { input }: Call, earlier: Call | undefined): Line[] {
  const now = values.items(input);
  const before = earlier ? values.items(earlier.input) : [];
  const keys = (items: Ref[]) => items.map((item) => keyOf(values, item));
  const edits = earlier && diffArrays(keys(before), keys(now), { maxEditLength: MAX_EDITS });
  if (!edits) return stretch(values, input, 0, now.length, earlier && "added");

  const lines: Line[] = [];
  let [oldAt, at] = [0, 0];
  for (let index = 0; index < edits.length; index++) {
    const { added, removed, count: size } = edits[index]!;
    if (!added && !removed) {
      // The last message is what the model answers, so it always shows.
      const end = Math.min(at + size, now.length - 1);
      if (end > at) lines.push(fold(input, at, end, "unchanged message"));
      lines.push(...stretch(values, input, end, at + size));
      [oldAt, at] = [oldAt + size, at + size];
      continue;
    }
    const oldEnd = oldAt + (removed ? size : 0);
    const end = at + (added ? size : edits[index + 1]?.added ? edits[++index]!.count : 0);
    for (; oldAt < oldEnd && at < end; oldAt++, at++) {
      const edited = editedLine(values, before[oldAt]!, now[at]!);
      if (!edited) break;
      lines.push(edited);
    }
    if (oldAt < oldEnd) lines.push({ ...fold(earlier.input, oldAt, oldEnd, "dropped message"), mark: "removed" });
    lines.push(...stretch(values, input, at, end, "added"));
    [oldAt, at] = [oldEnd, end];
  }
  return lines;
}

/** What the model reads of a message. Its id is not sent, and many programs make a new one for each call. */
function keyOf(values: Values, item: Ref): string {
  const message = readMessage(values, item);
  if (!message) return preview(values, item, ARGUMENTS_WIDTH);
  const calls = message.toolCalls.map(({ name, args }) => [name, preview(values, args, ARGUMENTS_WIDTH)]);
  // A block that is no text, such as an image, reads only as its type.
  const blocks = values.entries(item).get("content");
  const others = values.text(blocks) === undefined && preview(values, blocks, ARGUMENTS_WIDTH);
  return JSON.stringify([message.role, message.name, calls, others]) + message.content;
}

/** Nothing unless `item` is `old` with some of its words changed. */
function editedLine(values: Values, old: Ref, item: Ref): Line | undefined {
  const [before, now, shown] = [readMessage(values, old), readMessage(values, item), showMessage(values, item)];
  if (!before || !now || !shown || before.role !== now.role) return undefined;
  const words = diff(values, before.content, now.content);
  if (words.kind !== "text") return undefined;
  const kept = words.changes.reduce((sum, { change, text }) => sum + (change === "same" ? text.trim().length : 0), 0);
  if (kept < MIN_SHARE_KEPT * Math.min(before.content.length, now.content.length)) return undefined;
  return {
    mark: "changed",
    shown: { ...shown, id: undefined, content: spansOf(words), whole: item },
    parts: { value: item },
  };
}

/** Without the id, which the model does not see. */
function messageLine(values: Values, item: Ref): Line {
  const line = lineOf(values, item);
  if (line.shown.kind !== "message") return line;
  const text = line.shown.content[0]!.text;
  const whole = text.length > MESSAGE_WIDTH ? item : undefined;
  return { ...line, shown: { ...line.shown, id: undefined, content: [{ text: clip(text, MESSAGE_WIDTH) }], whole } };
}

function stretch(values: Values, list: Ref, from: number, to: number, mark?: "added"): Line[] {
  const lines = (start: number, end: number) =>
    values.items(list, start, end).map((item): Line => ({ ...messageLine(values, item), mark }));
  const [head, tail] = [from + FIRST_SHOWN, to - LAST_SHOWN];
  if (tail - head < 2) return lines(from, to);
  return [...lines(from, head), { ...fold(list, head, tail, "more message"), mark }, ...lines(tail, to)];
}

function fold(value: Ref, from: number, to: number, noun: string): Line {
  return { shown: { kind: "fold", text: count(to - from, noun) }, parts: { value, from, to } };
}
