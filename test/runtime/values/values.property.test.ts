import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { toJson, type Recording } from "../../../src/recording";
import type { Ref } from "../../../src/runtime/protocol";
import { makeProject } from "../../support/project";
import { pythons } from "../../support/python";
import { traced } from "../../support/tracing";
import { growthScript, PATTERNS } from "./support/growth-scripts";
import { randomScript } from "./support/random-script";
import type { Script } from "./support/script";

/** `options` are those that `trace` needs for the program. */
const LANGUAGES = [
  { language: "JavaScript", program: "scripted.mjs", options: async (): Promise<string[]> => [] },
  { language: "Python", program: "scripted.py", options: async () => ["--python", await pythons.newest()] },
];

describe.each(LANGUAGES)("a recording of $language", ({ program, options }) => {
  async function record(scripts: Script[], ...args: string[]) {
    const source = fs.readFileSync(path.join(__dirname, "fixtures", program));
    const cwd = makeProject({ [program]: source, "scripts.json": JSON.stringify(scripts) });
    const { status, stderr, recording } = await traced(cwd, [
      ...(await options()),
      program,
      "--",
      "scripts.json",
      ...args,
    ]);
    expect(status, stderr.slice(-2000)).toBe(0);
    expect(recording.problems).toEqual([]);
    return { cwd, recording };
  }

  it("has the old values, updates and results that the program itself saw", async () => {
    const short = Array.from({ length: 12 }, (_, seed) => randomScript(seed, 40, [3, 20, 300][seed % 3]));
    const scripts = [...short, randomScript(100, 2000, 110)];
    const { cwd, recording } = await record(scripts, "copies.jsonl");
    const copies = fs.readFileSync(path.join(cwd, "copies.jsonl"), "utf8").trim().split("\n");
    const texts = new Map<unknown, string>();
    // As text, so that the order of keys counts.
    const check = (ref: Ref | undefined, expected: unknown, what: string) => {
      const key = JSON.stringify(ref);
      if (!texts.has(key)) texts.set(key, JSON.stringify(toJson(recording.values, ref ?? "(empty)")));
      if (texts.get(key) !== JSON.stringify(expected)) expect(texts.get(key), what).toBe(JSON.stringify(expected));
    };

    expect(recording.runs).toHaveLength(scripts.length);
    for (const [number, run] of recording.runs.entries()) {
      const { states, updates } = JSON.parse(copies[number]);
      const steps = run.steps.filter(({ tasks }) => tasks[0]?.node === "work");
      expect(steps).toHaveLength(scripts[number].steps.length);
      for (const [index, step] of steps.entries()) {
        const place = `script ${number}, superstep ${step.number}`;
        expect(step.channels.map(({ name }) => name).sort(), place).toEqual(Object.keys(updates[index]).sort());
        for (const { name, old, updates: written, result } of step.channels) {
          check(old, states[index][name], `${place}: old ${name}`);
          check(written[0].value, updates[index][name], `${place}: update of ${name}`);
          check(result, states[index + 1][name], `${place}: result of ${name}`);
        }
        for (const [name, value] of recording.stateAfter(step))
          check(value, states[index + 1][name], `${place}: ${name}`);
      }
    }
  });

  describe("is at most fifteen times the size for ten times the supersteps", () => {
    const names = Object.keys(PATTERNS);
    let sizes: number[];
    beforeAll(async () => {
      const scripts = names.flatMap((name) => [growthScript(name, 40), growthScript(name, 400)]);
      sizes = valueSizes((await record(scripts)).recording);
    });

    it.each(names)("of %s", (name) => {
      const [short, long] = sizes.slice(2 * names.indexOf(name));
      expect(long / short).toBeLessThanOrEqual(15);
    });
  });
});

/** The characters of each run's values alone, since the other events would hide a growth that is too fast. */
function valueSizes({ events }: Recording): number[] {
  const sizes = [0];
  for (const event of events) {
    if (event.type === "values") sizes[sizes.length - 1] += JSON.stringify(event).length;
    if (event.type === "end") sizes.push(0);
  }
  return sizes;
}
