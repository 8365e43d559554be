import { expect, test } from "vitest";
import type { Finding } from "../../../src/analysis/model/finding";
import { ignoreFix, isSilenced } from "../../../src/analysis/workspace/ignore-comments";
import { Texts } from "../../../src/analysis/workspace/texts";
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
