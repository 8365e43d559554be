import fc from "fast-check";
import { expect, test } from "vitest";
import { pythonEnvironment } from "../../../scripts/environments";
import { parsePythonEnv } from "../../../src/launch/plan/python-dotenv";
import { run } from "../../support/project";

const READ_EACH = `import io, json, sys
from dotenv import dotenv_values
texts = json.loads(sys.stdin.buffer.read())
print(json.dumps([dotenv_values(stream=io.StringIO(text, newline=None)) for text in texts]))`;

const PIECES = [
  ...["A", "B", "HOST", "export ", "=", "=", " ", "\t", "#", " #", "'", '"', "`", "\n", "\r\n", "\r", "茶", "\u00a0"],
  ...["\\", "\\n", '\\"', "\\'", "\\t", "\\x41", "$A", "${", "}", ":-", ":", "${A}", "${HOST}", "${C:-c d}", "$&"],
];
const noise = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
const assignment = fc
  .tuple(
    fc.constantFrom("A=", "B = ", "export A=", "'B'=", "HOST=", "C", "__proto__="),
    fc.constantFrom("", "'", '"'),
    noise,
    fc.constantFrom("", " ", " # note", "#x"),
  )
  .map(([start, quote, value, end]) => start + quote + value + quote + end);
const file = fc.array(fc.oneof(assignment, assignment, noise), { maxLength: 5 }).map((lines) => lines.join("\n"));

test("env files are read as python-dotenv reads them", async () => {
  const python = await pythonEnvironment("python-dotenv", ["python-dotenv==1.2.5"]);
  const texts = fc.sample(file, { seed: 1, numRuns: 5000 });
  const environment = { HOST: "db", A: undefined, B: undefined, C: undefined };
  const { stdout } = await run(python, ["-c", READ_EACH], { input: JSON.stringify(texts), env: environment });
  const expected = JSON.parse(stdout) as object[];
  for (const [index, text] of texts.entries()) {
    expect(Object.entries(parsePythonEnv(text, { HOST: "db" })), JSON.stringify(text)).toEqual(
      Object.entries(expected[index]!),
    );
  }
});
