// Rules say what to mend in these terms, and each language prints the edits.
import type { TextEdit } from "../finding";
import type { Host } from "../host";
import type { Channel, Edge, GraphNode, Mutation, Name, Outcome, Router, ValueType, Write } from "../model";

export type Reducer = "append" | "sum" | "merge" | "messages" | "replace";

export type Mend =
  /** Gives the key this reducer in place of any other. Its type and default stay. */
  | { kind: "set-reducer"; channel: Channel; reducer: Reducer }
  /** Declares a key with no reducer, in the schema and the style of `after`. */
  | { kind: "declare-key"; after: Channel; key: string; type: ValueType }
  /** Respells a node name or key that is written out at `name.span`. END is spelt as the imported constant. */
  | { kind: "rename"; name: Name; to: string }
  /** Takes the key's old value out of `old + new`. Where the value is only the old one, drops the write. */
  | { kind: "only-new-items"; write: Write }
  /**
   * Stops returning the whole state, if `outcome` does, and returns what `mutations` change in place of making them.
   * The keys in `accumulating` take only what is added to them.
   */
  | { kind: "return-changes"; outcome: Outcome; mutations: Mutation[]; accumulating: string[] }
  /** Turns an update, or no update, into a `Command` that also goes to `node`. */
  | { kind: "add-goto"; outcome: Outcome; node: string }
  /** Turns a returned END or node name into a `Command` that goes there. */
  | { kind: "return-goto"; outcome: Outcome }
  /** Turns a returned message, or list of messages, into an update of `key`. */
  | { kind: "return-messages"; outcome: Outcome; key: string }
  | { kind: "unwrap-command"; outcome: Outcome }
  | { kind: "remove-edge"; edge: Edge }
  /** Replaces an edge from a list of sources with one edge from each. */
  | { kind: "split-join"; edge: Edge }
  /** Adds a node name, or END, to the router's path map under its own name. */
  | { kind: "add-route"; router: Router; node: string }
  /** JavaScript only. */
  | { kind: "add-ends"; node: GraphNode; ends: string[] }
  | { kind: "defer"; node: GraphNode };

/**
 * The edits that carry out `mend`, imports included, or nothing where the source has a form that the printer does not
 * know. Where one fix has several mends, identical edits are applied once.
 */
export type Printer = (mend: Mend, host: Host) => TextEdit[] | undefined;
