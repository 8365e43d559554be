// An agent's middleware makes a node of each hook, and most of their supersteps do nothing.
import type { ChannelMerge, Ref } from "../runtime/protocol";
import type { Step } from "./model";
import { equal } from "./values/equal";
import type { Values } from "./values/store";

export function isMiddlewareHook(node: string): boolean {
  return /\.(?:before|after)_(?:agent|model)$/.test(node);
}

export function isJumpChannel(name: string): boolean {
  return name === "jumpTo" || name === "jump_to";
}

/** Every hook writes `jumpTo: undefined` unless it jumps, which says nothing where there was no jump before. */
export function isEmptyJump(values: Values, { name, old, updates, error }: ChannelMerge): boolean {
  const isNothing = (ref: Ref | undefined): boolean => {
    const node = values.node(ref);
    return ref === undefined || ref === null || (node?.kind === "atom" && node.type === "undefined");
  };
  return isJumpChannel(name) && !error && isNothing(old) && updates.every(({ value }) => isNothing(value));
}

/** Whether only middleware ran in `step`, and neither called nor changed anything. Views fold such a step. */
export function isQuietStep(values: Values, { status, tasks, channels, mutations, edits }: Step): boolean {
  return (
    status === "merged" &&
    tasks.length > 0 &&
    tasks.every(
      ({ node, status, calls, runs, dropped, answers }) =>
        isMiddlewareHook(node) &&
        status === "done" &&
        !answers &&
        calls.length + runs.length + (dropped?.length ?? 0) === 0,
    ) &&
    mutations.length + edits.length === 0 &&
    channels.every(({ old, result }) => equal(values, old, result))
  );
}
