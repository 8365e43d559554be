import { Command } from "commander";
import { expect, test } from "vitest";
import { registerTrace } from "../../src/cli/trace";

test.each([
  ["a.py --port 80 --out x", ["a.py", "--port", "80", "--out", "x"], {}],
  ["a.py --out x word -v", ["a.py", "word", "-v"], { out: "x" }],
  ["--out=x a.py -- --out y", ["a.py", "--out", "y"], { out: "x" }],
  ["--module pytest -q tests", ["-q", "tests"], { module: "pytest" }],
  ["--runtime-arg -X a.py -1", ["a.py", "-1"], { runtimeArg: ["-X"] }],
  ["--exec --out x uvicorn --env-file .env", ["uvicorn", "--env-file", ".env"], { exec: true, out: "x" }],
  ["--exec npm test -- --watch", ["npm", "test", "--", "--watch"], { exec: true }],
  ["--exec -- npm test", ["npm", "test"], { exec: true }],
])("trace %s", (line, words, flags) => {
  const program = new Command().enablePositionalOptions().exitOverride();
  registerTrace(program);
  const trace = program.commands[0]!.action(() => {});
  program.parse(["trace", ...line.split(" ")], { from: "user" });
  expect([trace.args, trace.opts()]).toEqual([words, flags]);
});
