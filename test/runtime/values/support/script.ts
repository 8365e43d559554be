// A script tells a program, in either language, what to do to its state in each superstep. See fixtures/scripted.mjs.
import type { Json } from "../../../../src/runtime/protocol";

/** `plain` and `items` have no reducer, `latest` has one that takes the update, and the last two have one that appends. */
export type Channel = "plain" | "items" | "latest" | "log" | "pushed";

export interface Change {
  channel: Channel;
  /** Each number picks a child, modulo their count. The walk ends early at a child that is no list, object or text. */
  path: number[];
  /** On the target as a sequence of items, entries or characters. */
  action: "insert" | "remove" | "replace" | "rotate" | "swap" | "reverse";
  /** A position, modulo the length (the length plus one for `insert`). -1 is the end. */
  at: number;
  /** The new item, the new entry's key, and the new characters. `remove` and `replace` take as many characters as `text` has. */
  value: Json;
  key: string;
  text: string;
  /** Otherwise every container on the path is copied first. */
  inPlace: boolean;
}

export interface ScriptStep {
  changes: Change[];
  /** The channels to return: the changed value itself, a shallow copy or a deep copy of it. */
  returns: Partial<Record<Channel, "same" | "shallow" | "deep">>;
  /** Items to return for `log` or `pushed`. */
  appends: Partial<Record<Channel, Json[]>>;
  /** Also returns this item of `items` for `log`, so that two channels hold one object. */
  shares?: number;
}

export interface Script {
  input: Partial<Record<Channel, Json>>;
  steps: ScriptStep[];
}
