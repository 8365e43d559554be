// Plays one table of scenarios on every supported LangGraph of both languages.
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { explain, type Recording, type Run } from "../../../src/recording";
import { makeProject, run } from "../../support/project";
import { pythons } from "../../support/python";
import { traced, type Traced } from "../../support/tracing";
import { versions } from "../node/support/versions";
import { EXPLAINED } from "./explained";
import type { ExpectedRun } from "./scenario";
import { SCENARIOS } from "./scenarios";
import { expectExplained, mergeLines, planLines } from "./transcript";

interface Player {
  name: string;
  program: string;
  args?: string[];
  /** The folder whose `node_modules` holds LangGraph. */
  modules?: () => Promise<string>;
  python?: () => Promise<string>;
}

const PLAYERS: Player[] = [
  ...Object.entries(versions).map(([line, modules]) => ({ name: `JavaScript ${line}`, program: "play.cjs", modules })),
  ...Object.entries(pythons).map(([line, python]) => ({ name: `Python ${line}`, program: "play.py", python })),
  { name: "Python newest, async", program: "play.py", args: ["async"], python: pythons.newest },
];

const topOf = (run: Run): Run => (run.parent ? topOf(run.parent.run) : run);

function describeRun(recording: Recording, run: Run): ExpectedRun {
  const explanations = run.steps.flatMap((step) =>
    explain(recording, step).map(({ kind, channel }) => `${step.number} ${kind} ${channel ?? ""}`.trim()),
  );
  return {
    status: run.status,
    plans: planLines(run),
    merges: mergeLines(recording, run),
    explanations: explanations.length > 0 ? explanations : undefined,
  };
}

describe.each(PLAYERS)("$name", ({ program, args = [], modules, python }) => {
  let played: Traced;
  let plainOutput: string;

  beforeAll(async () => {
    const source = fs.readFileSync(path.join(__dirname, "fixtures", program));
    const files = { [program]: source, "scenarios.json": JSON.stringify([...SCENARIOS, ...EXPLAINED]) };
    const cwd = makeProject(files, (await modules?.()) ?? null);
    const interpreter = await python?.();
    played = await traced(cwd, [...(interpreter ? ["--python", interpreter] : []), program, "--", ...args]);
    plainOutput = (await run(interpreter ?? process.execPath, [program, ...args], { cwd })).stdout;
  });

  it("gives the results of a plain run", () => {
    expect([played.status, played.recording.problems], played.stderr).toEqual([0, []]);
    expect(plainOutput.trim().split("\n")).toHaveLength(SCENARIOS.length + EXPLAINED.length);
    expect(played.stdout).toBe(plainOutput);
  });

  it.each(SCENARIOS)("$name", ({ name, runs }) => {
    const { recording } = played;
    const own = recording.runs.filter((run) => topOf(run).thread === name);
    expect(own.map((run) => describeRun(recording, run))).toEqual(runs);
  });

  it.each(EXPLAINED)("explains $name", ({ name, explained }) => {
    const own = played.recording.runs.filter((run) => topOf(run).thread === name);
    expect(own).not.toEqual([]);
    expectExplained(played.recording, own, explained);
  });
});
