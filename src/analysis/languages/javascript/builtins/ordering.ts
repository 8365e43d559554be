// Sorting and reversing. Graphs are wired from the order of a list, so it is either exact or unknown.
import { type Call, textOf, type Value } from "../../../interpreter/core/values";
import { callValue } from "../../../interpreter/execution/calls";
import { plainCall } from "../../../interpreter/operations/arguments";
import { knownItems } from "../../../interpreter/operations/collections";
import { reordered, selection, type Sequence } from "../../../interpreter/operations/sequences";

/** The values in the order that the call's comparator gives them, if every comparison is known. */
export function sortedValues(values: Value[], { m, span, args: [comparator] }: Call): Value[] | undefined {
  const orders: number[] = [];
  const compare = (a: Value, b: Value): number => {
    if (comparator) {
      const order = callValue(comparator, plainCall(m, span, [a, b]));
      return order.kind === "constant" ? Number(order.value) : NaN;
    }
    const [x, y] = [textOf(a), textOf(b)];
    return x === undefined || y === undefined ? NaN : Number(x > y) - Number(x < y);
  };
  const sorted = values.toSorted((a, b) => {
    const order = Number.isNaN(orders.at(-1)) ? NaN : compare(a, b);
    orders.push(order);
    return order;
  });
  return orders.includes(NaN) ? undefined : sorted;
}

/** A method that gives a copy in another order. */
export function copyInOrder(arrange: (values: Value[], call: Call) => Value[] | undefined) {
  return (list: Sequence, call: Call): Value => {
    const { m, span } = call;
    const values = knownItems(m, list, span);
    const arranged = values && arrange(values, call);
    if (arranged) return m.listOf(span, arranged);
    return m.activity.kind === "task" ? reordered(list, call) : selection(list, call, "sorted");
  };
}
