import type { Ref } from "../../runtime/protocol";
import { isConversation, readMessage, type Message } from "./messages";
import { printable } from "../../common/printable";
import type { Values } from "./store";

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** Below this many characters, a part of a value says too little to be worth starting. */
const USEFUL_WIDTH = 12;
/** A longer name would leave no room for the message itself. */
const SPEAKER_WIDTH = 24;

/** One line of about `width` characters that is safe to print. An absent value reads `(empty)`. */
export function preview(values: Values, ref: Ref | undefined, width = 80): string {
  if (ref === undefined) return "(empty)";
  const text = values.text(ref, width);
  if (text !== undefined) return quote(text, width);
  const node = values.node(ref);
  const size = values.size(ref);
  const named = (body: (room: number) => string): string => {
    const type = node && "type" in node && node.type ? `${clip(node.type, width)} ` : "";
    return type + body(width - type.length - 2);
  };
  const sequence = (room: number): string =>
    `[${parts(values.items(ref, 0, width), size, room, (item, rest) => preview(values, item, rest))}]`;

  switch (node?.kind) {
    case "list":
      return size > 1 && isConversation(values, ref) ? conversation(values, ref, width) : named(sequence);
    case "set":
      return named(sequence);
    case "object": {
      const message = readMessage(values, ref, width);
      if (message) return previewMessage(values, message, width);
      const entry = ([key, value]: [string, Ref], rest: number): string => {
        const label = IDENTIFIER.test(key) ? clip(key, width) : quote(key.slice(0, width), width);
        return `${label}: ${preview(values, value, Math.max(1, rest - label.length - 2))}`;
      };
      return named((room) => `{${parts(values.fields(ref, 0, width), size, room, entry)}}`);
    }
    case "map": {
      const entry = ([key, value]: [Ref, Ref], rest: number): string => {
        const label = preview(values, key, Math.ceil(rest / 2));
        return `${label} => ${preview(values, value, Math.max(1, rest - label.length - 4))}`;
      };
      return named((room) => `{${parts(values.pairs(ref, 0, width), size, room, entry)}}`);
    }
    case "atom":
      return clip(node.text || node.type, Math.max(width, USEFUL_WIDTH));
    case "cycle":
      return "(circular)";
    case "truncated":
      return `(truncated: ${clip(node.reason, Math.max(width, USEFUL_WIDTH))})`;
    default:
      return JSON.stringify(ref);
  }
}

/** A conversation grows at its end, so that is the part to show. */
function conversation(values: Values, ref: Ref, width: number): string {
  const size = values.size(ref);
  const count = `${size} messages`;
  const room = width - count.length - 6;
  return room < USEFUL_WIDTH ? count : `${count} […, ${preview(values, values.items(ref, size - 1)[0], room)}]`;
}

function previewMessage(values: Values, { role, id, name, content, toolCalls }: Message, width: number): string {
  if (role === "remove") return `remove: ${clip(id ?? "", Math.max(width - 8, USEFUL_WIDTH))}`;
  const speaker = name ? `${role} (${clip(name, SPEAKER_WIDTH)}):` : `${role}:`;
  const room = width - speaker.length - 1;
  if (toolCalls.length === 0) return `${speaker} ${quote(content, room)}`;
  const said = content ? `${quote(content, Math.floor(room / 3))} ` : "";
  const calls = parts(toolCalls, toolCalls.length, room - said.length - 6, (call, rest) => {
    const tool = clip(call.name, rest);
    return `${tool}(${preview(values, call.args, Math.max(1, rest - tool.length - 2))})`;
  });
  return `${speaker} ${said}calls ${calls}`;
}

/** As many of `items` as fit, and the number of the rest. */
function parts<Item>(
  items: Iterable<Item>,
  size: number,
  width: number,
  show: (item: Item, width: number) => string,
): string {
  const shown: string[] = [];
  let room = width;
  for (const item of items) {
    if (room < 3) break;
    // A long first item leaves space for a second.
    const share = shown.length < size - 1 && room > 3 * USEFUL_WIDTH ? room - USEFUL_WIDTH : room;
    const part = show(item, share);
    if (room < USEFUL_WIDTH && (part.length > room || part.includes("…"))) break;
    shown.push(part);
    room -= part.length + 2;
  }
  if (shown.length < size) shown.push(shown.length > 0 ? `… ${size - shown.length} more` : "…");
  return shown.join(", ");
}

function quote(text: string, width: number): string {
  return `"${clip(text.replace(/["\\]/g, "\\$&"), width - 2)}"`;
}

function clip(text: string, width: number): string {
  const room = Math.max(1, width);
  const shown = printable(text.slice(0, room + 1));
  return shown.length <= room ? shown : `${shown.slice(0, room - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
