import { createHash } from "node:crypto";
import type { Json } from "../../../../src/runtime/protocol";
import type { Change, Script, ScriptStep } from "./script";

interface Pattern {
  start: "list" | "flags" | "object" | "text";
  /** What each superstep does, given a position that differs each time. */
  edits(somewhere: number): [Change["action"], at: number][];
  channel?: "latest";
  inPlace?: boolean;
  returned?: "deep";
}

const append: Pattern["edits"] = () => [["insert", -1]];
const prepend: Pattern["edits"] = () => [["insert", 0]];
const slide: Pattern["edits"] = () => [
  ["remove", 0],
  ["insert", -1],
];

export const PATTERNS: Record<string, Pattern> = {
  "a list that grows": { start: "list", edits: append },
  "a list that a reducer takes whole": { start: "list", edits: append, channel: "latest" },
  "a queue": { start: "list", edits: slide },
  "a queue that is changed in place": { start: "list", edits: slide, inPlace: true },
  "a queue that is copied deeply": { start: "list", edits: slide, returned: "deep" },
  "a queue of booleans": { start: "flags", edits: slide },
  "a prepend": { start: "list", edits: prepend },
  "a rotation": { start: "list", edits: (at) => [["rotate", at]] },
  "a removal in the middle": { start: "list", edits: (at) => [["remove", at]] },
  "a change in the middle": { start: "list", edits: (at) => [["replace", at]] },
  "a swap": { start: "list", edits: (at) => [["swap", at]] },
  "a dict that grows": { start: "object", edits: append },
  "a dict that is a sliding window": { start: "object", edits: slide, inPlace: true },
  "a text that grows": { start: "text", edits: append },
  "a text that grows at its start": { start: "text", edits: prepend },
  "a text that is a sliding window": { start: "text", edits: slide },
};

/** A value that starts with as many parts as there are `steps`. No two scripts share any content. */
export function growthScript(name: string, steps: number): Script {
  const { start, edits, channel = "plain", inPlace = false, returned = "same" } = PATTERNS[name];
  const hash = (index: number) => createHash("md5").update(`${name}${steps}:${index}`).digest("hex");
  const number = (index: number) => parseInt(hash(index).slice(0, 6), 16);
  const line = (index: number) => `The agent looked at the page again and found ${hash(index)}.\n`;
  const item = (index: number): Json => (start === "flags" ? number(index) % 2 === 0 : { id: hash(index) });
  const indexes = Array.from({ length: steps }, (_, index) => index);
  const value =
    start === "text"
      ? indexes.map(line).join("")
      : start === "object"
        ? Object.fromEntries(indexes.map((index) => [`k${hash(index)}`, item(index)]))
        : indexes.map(item);
  const step = (index: number): ScriptStep => {
    const added = { value: item(index), key: `k${hash(index)}`, text: line(index) };
    const changes = edits(number(index)).map(([action, at]) => ({ channel, path: [], action, at, inPlace, ...added }));
    return { changes, returns: { [channel]: returned }, appends: {} };
  };
  return { input: { [channel]: value }, steps: indexes.map((index) => step(steps + index)) };
}
