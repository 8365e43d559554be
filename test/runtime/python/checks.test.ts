import { expect, test } from "vitest";
import { root, run } from "../../support/project";
import { pythons } from "../../support/python";

test.each(["ruff check src/runtime/python", "ruff format --check src/runtime/python", "mypy"])(
  "%s",
  async (command) => {
    const { status, stdout, stderr } = await run(await pythons.newest(), ["-m", ...command.split(" ")], { cwd: root });
    expect(status, stdout + stderr).toBe(0);
  },
);
