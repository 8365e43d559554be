import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { pythonEnvironment } from "../../../scripts/environments";
import { readRecording } from "../../../src/recording/file/reader";
import { run, superstep } from "../../support/project";
import { pythons } from "../../support/python";
import { pythonProject } from "./support/project";

test("the probe calls no mock, and records true durations under frozen clocks", async () => {
  const python = await pythons["1.0"]();
  const mocks = await pythonEnvironment("python-mocks", [
    "freezegun==1.5.5",
    "time-machine==2.19.0",
    "pyfakefs==5.10.2",
  ]);
  const packages = await run(mocks, ["-c", "import site; print(site.getsitepackages()[-1], end='')"], {});
  const cwd = pythonProject({ "main.py": readFileSync(path.join(__dirname, "fixtures/mocked.py"), "utf8") });
  const options = { cwd, env: { PYTHONPATH: packages.stdout } };

  const alone = await run(python, ["main.py"], options);
  const traced = await superstep(["trace", "--python", python, "--out", "run.superstep", "main.py"], options);
  expect(alone.status, alone.stderr).toBe(0);
  expect([traced.status, traced.stdout]).toEqual([0, alone.stdout]);

  const { runs, problems } = await readRecording(path.join(cwd, "run.superstep"));
  expect([problems, runs.map(({ status }) => status).join()]).toEqual([[], "done,error,done,done,done,done"]);
  // Each of these nodes sleeps for 50 ms, while the program's clocks stand still or jump by hours.
  for (const { steps } of runs.slice(2)) {
    expect(steps[1]!.tasks[0]!.milliseconds).toBeGreaterThan(40);
    expect(steps[1]!.tasks[0]!.milliseconds).toBeLessThan(3_600_000);
  }
});
