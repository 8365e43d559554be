import { expect, test } from "vitest";
import { root, run } from "../../support/project";
import { pythons } from "../../support/python";

test.each(["ruff check .", "ruff format --check .", "mypy"])("%s", async (command) => {
  const { status, stdout, stderr } = await run(await pythons.newest(), ["-m", ...command.split(" ")], { cwd: root });
  expect(status, stdout + stderr).toBe(0);
});
