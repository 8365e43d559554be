// Values and diffs as the page shows them: lines, which open into more lines.
import type { MessageRole, Ref } from "../runtime/protocol";

export interface Page<Item> {
  items: Item[];
  total: number;
}

export type Mark = "added" | "removed" | "changed";

export interface Span {
  text: string;
  mark?: "added" | "removed";
}

export interface Message {
  kind: "message";
  role: MessageRole;
  id?: string;
  name?: string;
  content: Span[];
  /** The message itself, where `content` may leave a part of its text out. */
  whole?: Ref;
  /** `invalid`: the model's arguments could not be parsed. */
  calls: { name: string; args: string; invalid?: boolean }[];
  /** A tool's message that reports a failure. */
  failed?: boolean;
  /** The id of the tool call that it answers. */
  answers?: string;
}

export type Shown =
  | Message
  /** `string` is a whole value, in quotes; `passage` is a piece of a long one. */
  | { kind: "string" | "passage"; spans: Span[] }
  /** `summary` stands for a container, `fold` for parts that did not change, `absent` for no value at all. */
  | { kind: "number" | "keyword" | "summary" | "fold" | "absent"; text: string };

/**
 * What a line opens into: some parts of a value, its differences from `old`, or the keys that it `shares` with that.
 */
export type Parts = { value: Ref; from?: number; to?: number } | { value: Ref; old: Ref } | { value: Ref; shares: Ref };

/** One line of a value or a diff. */
export interface Line {
  label?: string;
  mark?: Mark;
  shown: Shown;
  /** The value that this one replaced. */
  was?: Shown;
  parts?: Parts;
  /** The first page of `parts`, where the line starts open. */
  opened?: Page<Line>;
}
