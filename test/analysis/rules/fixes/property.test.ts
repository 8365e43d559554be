// SUPERSTEP_GRAPHS and SUPERSTEP_SEED choose a larger sweep, or another one.
import { setMaxListeners } from "node:events";
import { describe, expect, test } from "vitest";
import type { Language } from "../../../../src/analysis/model/graph";
import { groupByCause } from "../../../../src/analysis/rules/grouping";
import * as routing from "../../schedule/support/graphs";
import * as routed from "../../schedule/support/programs";
import { applyFix, check, MAIN } from "../support/check";
import { RUNNERS } from "../support/run";
import { intendedOutput, isRepairable, print, sketches } from "./support/programs";

const COUNT = Number(process.env.SUPERSTEP_GRAPHS ?? 25);
const SEED = Number(process.env.SUPERSTEP_SEED ?? 1);
/** A program has a clash and at most one other fault, so more rounds mean that fixes cause findings. */
const MOST_ROUNDS = 3;

// LangGraph listens to one signal for each parallel task.
setMaxListeners(0);

describe.each(Object.keys(RUNNERS) as Language[])("in %s", (language) => {
  const file = MAIN[language];
  const findingsIn = async (source: string) => groupByCause(await check({ [file]: source }));

  test(
    "the first fixes repair a program so that every graph gives the intended result",
    { timeout: COUNT * 5000 },
    async () => {
      for (const sketch of sketches(SEED, COUNT).filter((each) => isRepairable(each, language))) {
        let source = print(sketch, language);
        for (let round = 0; round < MOST_ROUNDS; round++) {
          const fix = (await findingsIn(source)).flatMap(({ fixes }) => fixes).find((fix) => fix.edits().length > 0);
          if (fix) source = applyFix({ [file]: source }, fix)[file]!;
          else break;
        }
        expect
          .soft(
            (await findingsIn(source)).map(({ message }) => message),
            source,
          )
          .toEqual([]);
        expect.soft(await RUNNERS[language](source), source).toEqual({ output: intendedOutput(sketch) });
      }
    },
  );

  test(
    "no fix to a graph's routes causes an error, and no safe one changes a run",
    { timeout: COUNT * 5000 },
    async () => {
      const dialect = routed.DIALECTS[language];
      const run = (source: string) => RUNNERS[language](source, dialect.prelude({}));
      let applied = 0;
      for (const sketch of routing.sketches(SEED, COUNT)) {
        const source = routed.print(sketch, dialect);
        const fixes = (await findingsIn(source)).flatMap(({ fixes }) => fixes).filter((fix) => fix.edits().length > 0);
        const before = fixes.length > 0 ? await run(source) : undefined;
        for (const fix of fixes) {
          const fixed = applyFix({ [file]: source }, fix)[file]!;
          const after = await run(fixed);
          applied++;
          if (fix.isSafe() && !before?.error) expect.soft(after, fixed).toEqual(before);
          if (!after.error) continue;
          // A fix may leave a clash, or move one to this route, but then the checker must still report it.
          expect.soft(after.error, fixed).toMatch(/^InvalidUpdateError.*one value per step/s);
          expect
            .soft(
              (await check({ [file]: fixed })).map(({ rule }) => rule),
              fixed,
            )
            .toContain("missing-reducer");
        }
      }
      expect(applied).toBeGreaterThan(COUNT / 3);
    },
  );
});
