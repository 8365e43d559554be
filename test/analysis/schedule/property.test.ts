// SUPERSTEP_GRAPHS and SUPERSTEP_SEED choose a larger sweep, or another one.
import { setMaxListeners } from "node:events";
import { expect, test } from "vitest";
import type { Language } from "../../../src/analysis/model/graph";
import { check, MAIN } from "../rules/support/check";
import { RUNNERS } from "../rules/support/run";
import { hasCycle, sketches } from "./support/graphs";
import { DIALECTS, print } from "./support/programs";

const COUNT = Number(process.env.SUPERSTEP_GRAPHS ?? 40);
const SEED = Number(process.env.SUPERSTEP_SEED ?? 1);
const MOST_LOOPS = 2;
const MOST_ROUTES = 150;

// LangGraph listens to one signal for each parallel task.
setMaxListeners(0);

/** Runs one route after another on real LangGraph, and tells of each whether it ended in a concurrent write. */
async function* routes(source: string, language: Language): AsyncGenerator<boolean> {
  const pending: Record<string, boolean>[] = [{}];
  for (const given of pending) {
    const { output, error } = await RUNNERS[language](source, DIALECTS[language].prelude(given));
    if (error) expect(error, source).toMatch(/^InvalidUpdateError.*plain.*one value per step/s);
    yield error !== undefined;
    const answers = { ...given };
    for (const toss of output.split("\n").filter((toss) => toss && !(toss in given))) {
      const loops = Object.keys(answers).filter((other) => other.startsWith("loop") && answers[other]).length;
      if (!toss.startsWith("loop") || loops < MOST_LOOPS) pending.push({ ...answers, [toss]: true });
      answers[toss] = false;
    }
  }
}

test.each(Object.keys(DIALECTS) as Language[])(
  "missing-reducer is reported exactly when some run throws, in %s",
  async (language) => {
    const tally = { clean: 0, warning: 0, error: 0, "too many routes": 0, runs: 0 };
    for (const sketch of sketches(SEED, COUNT)) {
      const source = print(sketch, DIALECTS[language]);
      const findings = await check({ [MAIN[language]]: source });
      const verdict = findings.find(({ rule }) => rule === "missing-reducer")?.severity ?? "clean";
      const results: boolean[] = [];
      for await (const threw of routes(source, language)) {
        if (results.push(threw) > MOST_ROUTES || new Set(results).size > 1) break;
      }
      tally.runs += results.length;
      const seen = !results.includes(true) ? "clean" : results.includes(false) ? "warning" : "error";
      const unsettled = results.length > MOST_ROUTES || (hasCycle(sketch) && seen === "error");
      // Routes that were not run may still differ from those that were.
      expect.soft(unsettled ? [seen, "warning"] : [seen], source).toContain(verdict);
      tally[results.length > MOST_ROUTES ? "too many routes" : seen]++;
    }
    if (COUNT > 100) console.log(language, tally);
    expect(Math.min(tally.clean, tally.warning + tally.error)).toBeGreaterThan(COUNT / 5);
    expect(tally["too many routes"]).toBeLessThan(COUNT / 10);
  },
  COUNT * 5000,
);
