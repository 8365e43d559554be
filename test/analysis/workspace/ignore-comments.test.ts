import { expect, test } from "vitest";
import type { Finding } from "../../../src/analysis/model/finding";
import { ignoreFix, isSilenced } from "../../../src/analysis/workspace/ignore-comments";
import { Texts } from "../../../src/analysis/workspace/texts";
import { Workspace } from "../../../src/analysis/workspace/workspace";
import { disk } from "../../../src/disk/storage";

/** A finding on the word KEY. */
function findingIn(text: string, file = "/a.ts"): [Finding, Texts] {
  const texts = new Texts(disk);
  texts.setUnsaved(file, text);
  const span = { file, start: text.indexOf("KEY"), end: text.indexOf("KEY") + 3 };
  return [{ rule: "unknown-key", severity: "warning", message: "", span, related: [], fixes: [] }, texts];
}

test.each([
  ["KEY // superstep-ignore unknown-key", true],
  ["  # superstep-ignore unknown-key\r\n  KEY", true],
  ["/* superstep-ignore name-clash, unknown-key -- kept for old clients */\nKEY", true],
  ["KEY  # noqa: E501  # superstep-ignore: unknown-key", true],
  ["// superstep-ignore unknown-key\n\nKEY", false],
  ["KEY\n// superstep-ignore unknown-key", false],
  ["KEY // superstep-ignore unknown-node", false],
  ["KEY // superstep-ignore", false],
  ['KEY: "superstep-ignore unknown-key"', false],
])("%j silences: %s", (text, silenced) => {
  expect(isSilenced(...findingIn(text))).toBe(silenced);
});

test.each([
  ["/a.ts", "\tx = { KEY }", "\t// superstep-ignore unknown-key\n\tx = { KEY }"],
  ["/a.py", "if a:\n    KEY", "if a:\n    # superstep-ignore unknown-key\n    KEY"],
  ["/a.ts", "// superstep-ignore name-clash\nKEY", "// superstep-ignore unknown-key, name-clash\nKEY"],
  ["/a.ts", "{ a: `one\ntwo`, KEY }", "{ a: `one\ntwo`, /* superstep-ignore unknown-key */ KEY }"],
  ["/a.py", 'f("""one\ntwo""", KEY)', 'f("""one\ntwo""", KEY)  # superstep-ignore unknown-key'],
  ["/a.py", "return \\\n  KEY", "return \\\n  KEY  # superstep-ignore unknown-key"],
])("the fix silences the finding in %s and changes no string: %j", (file, text, expected) => {
  const [edit] = ignoreFix(...findingIn(text, file)).edits();
  expect(text.slice(0, edit!.span.start) + edit!.text + text.slice(edit!.span.end)).toBe(expected);
  expect(isSilenced(...findingIn(expected, file))).toBe(true);
});

test.each([
  ['{"other": 1}  # superstep-ignore unknown-key', []],
  ['{"text": "a"}  # superstep-ignore unknown-key', ["have no `unknown-key` finding"]],
  ['{"text": "a"}  # superstep-ignore unknown-kye', ["there is no rule `unknown-kye`"]],
  ['{"text": "a"}  # superstep-ignore', ["it names no rule"]],
  ["ask(state)  # superstep-ignore unknown-key", []],
])("a node that returns %s gets the hints %j", async (result, hints) => {
  const workspace = new Workspace(disk);
  const text = `from typing import TypedDict
from langgraph.graph import START, StateGraph
class State(TypedDict):
    text: str
def write(state):
    return ${result}
graph = StateGraph(State).add_node(write).add_edge(START, "write").compile()`;
  workspace.setText("/project/a.py", text);
  workspace.setNamed("/project/a.py", true);
  const { findings } = await workspace.check();
  expect(findings.map(({ message }) => message)).toEqual(hints.map((hint) => expect.stringContaining(hint)));
});
