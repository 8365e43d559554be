import fc from "fast-check";
import type { Script } from "./script";

const word = fc.nat(10_000).map((number) => `w${number}`);
const text = fc
  .array(fc.oneof(word, fc.constantFrom("茶", "😀", "the same words again and again")), { maxLength: 20, size: "max" })
  .map((words) => words.join(" "));
const scalar = fc.oneof(fc.nat(3), fc.boolean(), fc.constant(null), word);
const task = fc.record({ id: word, done: fc.boolean(), tags: fc.array(scalar, { maxLength: 2 }) });
const value = fc.oneof(scalar, text, task, fc.array(task, { maxLength: 2 }));
const many = <Item>(item: fc.Arbitrary<Item>, length: number) =>
  fc.array(item, { minLength: length, maxLength: length });

const step = fc.record({
  changes: fc.array(
    fc.record({
      channel: fc.constantFrom("plain", "items", "latest", "log", "pushed"),
      path: fc.array(fc.nat(1000), { maxLength: 3 }),
      action: fc.constantFrom("insert", "remove", "replace", "rotate", "swap", "reverse"),
      at: fc.oneof(fc.constantFrom(0, -1), fc.nat(1000)),
      value,
      key: word,
      text,
      inPlace: fc.boolean(),
    }),
    { maxLength: 3 },
  ),
  returns: fc.dictionary(fc.constantFrom("plain", "items", "latest"), fc.constantFrom("same", "shallow", "deep")),
  appends: fc.oneof(
    { weight: 20, arbitrary: fc.constant({}) },
    { weight: 1, arbitrary: fc.dictionary(fc.constantFrom("log", "pushed"), fc.array(task, { maxLength: 2 })) },
  ),
  shares: fc.oneof({ weight: 30, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(1000) }),
});

/** The same script for the same seed. `length` is that of the lists and objects which the state starts with. */
export function randomScript(seed: number, steps: number, length: number): Script {
  const entries = many(fc.tuple(word, scalar), length).map(Object.fromEntries);
  const input = fc.record({
    plain: fc.record({ flags: many(fc.boolean(), length), entries, notes: many(text, 4).map((all) => all.join("\n")) }),
    items: many(task, length),
    latest: many(value, Math.ceil(length / 8)),
    log: many(task, 2),
    pushed: many(task, 2),
  });
  return fc.sample(fc.record({ input, steps: many(step, steps) }), { seed, numRuns: 1, unbiased: true })[0] as Script;
}
