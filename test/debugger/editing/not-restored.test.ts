import path from "node:path";
import { expect, test } from "vitest";
import { need } from "../../support/needs";
import { pythons } from "../../support/python";
import { connect, fixtures } from "../support";

test.for([
  ["rewound.mjs", "lines (Reader)"],
  ["rewound.py", "lines (generator)"],
])("Restart Frame names what it could not restore: %s", async ([file, name], context) => {
  const client = connect();
  const python = file.endsWith(".py") ? await need(context, pythons.newest) : undefined;
  await client.launch({ program: path.join(fixtures, file), python });
  await client.stopped();
  await client.walk("next", "stepBack");
  await client.restartFrame();
  expect(client.output("important")).toContain(`could not be restored and stay as they are now: ${name}.`);
});
