import { children, type Values } from "../../recording";
import type { Ref } from "../../runtime/protocol";

/** Recorded values never change, and share their parts, so each is walked once. */
const caches = new WeakMap<Values, Map<number, number>>();

/** Whether something inside `container` points back to it, or to a container around it. */
export function isInCycle(values: Values, container: Ref): boolean {
  const cache = caches.get(values) ?? new Map<number, number>();
  caches.set(values, cache);

  /** How many levels above `value` its furthest cycle points: 0 for `value` itself, -1 for none. */
  function reach(value: Ref): number {
    if (!Array.isArray(value)) return -1;
    const node = values.node(value);
    if (node?.kind === "cycle") return node.up;
    const levels =
      cache.get(value[0]) ??
      children(values, value).reduce((most, child) => Math.max(most, reach(child.value) - 1), -1);
    cache.set(value[0], levels);
    return levels;
  }
  return reach(container) >= 0;
}
