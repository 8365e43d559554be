import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parseOptions } from "../../src/launch";
import { environmentFor } from "../../src/launch/plan/command";
import { diagnose } from "../../src/launch/diagnosis";
import { planLaunch } from "../../src/launch/plan/plan";
import type { Note } from "../../src/runtime/handover";
import { linkVirtualEnvironment } from "../support/examples";
import { makeProject, superstep } from "../support/project";

function variables(options: object, shell: Record<string, string>) {
  const files = {
    "langgraph.json": JSON.stringify({ graphs: { js: "a.js:g", py: "a.py:g" }, env: ".env" }),
    ".env": "PASSWORD=pa#ss\nMODEL=file\nURL=${MODEL}/x\nBARE\n",
    "paths.env": "PATH=/first",
    "a.js": "",
    "a.py": "",
  };
  const { command } = planLaunch(
    parseOptions({ cwd: makeProject(files, null), console: "integratedTerminal", ...options }),
    "/dist",
  );
  return environmentFor(command, shell);
}

describe("an env file", () => {
  const shell = { MODEL: "shell", BARE: "shell" };

  test("of langgraph.json wins over the shell for Python, and loses for JavaScript", () => {
    const python = variables({ graph: "py", python: "python3" }, shell);
    expect(python).toMatchObject({ PASSWORD: "pa#ss", MODEL: "file", URL: "file/x" });
    expect(python).not.toHaveProperty("BARE");
    expect(variables({ graph: "js" }, shell)).toMatchObject({ PASSWORD: "pa", URL: "${MODEL}/x", ...shell });
  });

  test.each([
    [{ program: "a.py", python: "python3" }, "pa#ss"],
    [{ runtimeExecutable: "uv", runtimeArgs: ["run", "main"] }, "pa#ss"],
    [{ runtimeExecutable: "npm" }, "pa"],
    [{ program: "a.js" }, "pa"],
  ])("that is named wins over the shell, and is read as the tools of %j read it", (options, PASSWORD) => {
    expect(variables({ ...options, envFile: ".env" }, shell)).toMatchObject({ PASSWORD, MODEL: "file", BARE: "shell" });
  });

  test("adds to a Python program's PATH", () => {
    const { PATH } = variables({ program: "a.py", python: "python3", envFile: "paths.env" }, {});
    expect(PATH).toBe(`/first${path.delimiter}${process.env.PATH}`);
  });
});

test("the project's virtual environment gives the commands, also to child processes", async () => {
  const child = `import os, subprocess
subprocess.run("python -c \\"import langgraph.graph; print('child has LangGraph')\\"", shell=True, check=True)
print(os.environ["VIRTUAL_ENV"])`;
  const cwd = makeProject({ "main.py": child }, null);
  await linkVirtualEnvironment(cwd);
  const trace = (...args: string[]) => superstep(["trace", ...args], { cwd, env: { VIRTUAL_ENV: undefined } });
  const lines = (await trace("main.py")).stdout.trim().split(/\r?\n/);
  expect(lines).toEqual(["child has LangGraph", path.join(cwd, ".venv")]);
  expect((await trace("--exec", "pytest", "--version")).stdout).toMatch(/^pytest \d/);
});

test("a hint is given only where it fits the error", () => {
  const target = { ...parseOptions({ program: "main.py" }), cwd: fs.realpathSync(".") };
  const explain = (note: Note, facts = {}) =>
    diagnose(target, [note], { code: 1, signal: null, hasReported: false, hasInput: false, ...facts });
  const threw = (message: string, facts?: object) => explain({ type: "threw", message }, facts);
  const endOfInput = "EOFError: EOF when reading a line";
  expect(threw("KeyError: 'DATABASE_URL'")).toContain('"envFile"');
  expect(threw("OpenAIError: The api_key client option must be set")).toContain('"envFile"');
  expect(threw("KeyError: 'messages'")).toMatch(/run it again\.$/);
  expect(threw(endOfInput)).toContain('"integratedTerminal"');
  expect(threw(endOfInput, { hasReported: true })).toContain('"integratedTerminal"');
  expect(threw(endOfInput, { hasInput: true })).toMatch(/run it again\.$/);
  expect(threw("ValueError: no", { hasReported: true })).toBeUndefined();
  expect(explain({ type: "old-python", name: "Python 3.9.6" })).toContain(
    "Python 3.9.6, and Superstep needs Python 3.10",
  );
});
