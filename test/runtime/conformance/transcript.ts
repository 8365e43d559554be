// A recorded run as short lines that a test can compare.
import { expect } from "vitest";
import { explain, taskOf, toJson, type Recording, type Run } from "../../../src/recording";
import type { Ref } from "../../../src/runtime/protocol";

/** One line for each channel written: `step channel: old | node update > result | … = result`. */
export function mergeLines(recording: Recording, run: Run): string[] {
  const show = (ref?: Ref) =>
    ref === undefined ? "empty" : JSON.stringify(toJson(recording.values, ref)).replaceAll('"', "");
  return run.steps.flatMap((step) =>
    step.channels.map(({ name, old, updates, result, error }) => {
      const applied = updates.map(({ task, value, result, skipped }) =>
        [taskOf(step, task)?.node, show(value), result !== undefined && `> ${show(result)}`, skipped && `(${skipped})`]
          .filter(Boolean)
          .join(" "),
      );
      return `${step.number} ${name}: ${[show(old), ...applied].join(" | ")} = ${error?.name ?? show(result)}`;
    }),
  );
}

/** One line for each task after the input: `step node: causes`. */
export function planLines(run: Run): string[] {
  return run.steps
    .flatMap((step) => step.tasks)
    .filter(({ node }) => node !== "__start__")
    .map(
      ({ step, node, causes }) =>
        `${step.number} ${node}: ${causes.map(({ kind, from }) => [kind, ...from].join(" ")).join(", ")}`,
    )
    .sort();
}

/** `expected` has, for each explanation of `runs`, its `level kind: ` and a part of its message. */
export function expectExplained(recording: Recording, runs: Run[], expected: string[]): void {
  const found = runs.flatMap(({ steps }) => steps.flatMap((step) => explain(recording, step)));
  expect(found.map(({ level, kind, message }) => [`${level} ${kind}`, message])).toEqual(
    expected.map((line) => line.split(/: (.*)/)).map(([kind, part]) => [kind, expect.stringContaining(part!)]),
  );
}
