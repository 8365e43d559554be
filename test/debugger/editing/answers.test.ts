// Answers to interrupts as an editor sends them, to real programs in both languages.
import path from "node:path";
import { expect, test } from "vitest";
import { need } from "../../support/needs";
import { pythons } from "../../support/python";
import { connect, fixtures } from "../support";

test.for([
  ["edits.py", "[False, {'approved': False, '$type': 'mine', 'limits': [1.5, None]}, 'false alarm']"],
  ["edits.mjs", "[ false, { approved: false, '$type': 'mine', limits: [ 1.5, null ] }, 'false alarm' ]"],
])("an answer keeps its type, and reaches only the interrupt that it was for: %s", async ([file, answers], context) => {
  const client = connect();
  const python = file.endsWith(".py") ? await need(context, pythons.newest) : undefined;
  const program = path.join(fixtures, file);
  await client.launch({ program, python, graph: "questions", input: { flags: 1 }, stopOnEntry: false, prompts: true });
  await client.stopped();
  const { threadId, stopId } = (await client.event("superstep/interrupt")).body;
  const [frame] = await client.frames();
  await expect(client.evaluate("/answer")).rejects.toThrow("Type an answer");
  expect(await client.evaluate("/answer False")).toBe("The run resumes with the boolean false.");
  await client.stopped();
  await expect(client.request("superstep/answer", { threadId, stopId, value: true })).rejects.toThrow("is over");
  await expect(client.request("evaluate", { expression: "/answer yes", frameId: frame.id })).rejects.toThrow("is over");
  await client.evaluate("/answer {'approved': False, '$type': 'mine', 'limits': [1.50, None]}");
  await client.stopped();
  await client.request("superstep/answer", { threadId, value: "false alarm" });
  await client.printed("answers");
  expect(client.output("stdout")).toContain(answers);
});
