import { expect, test } from "vitest";
import { Settings } from "../../../src/analysis/workspace/settings";

function settingsOf(files: Record<string, string>): Settings {
  return new Settings({ readFile: (file) => files[file], isFile: (file) => file in files, list: () => [] });
}

test("the nearest file governs", () => {
  const settings = settingsOf({
    "/p/superstep.json": '{ "rules": { "unknown-key": "off" }, "exclude": ["gen/*.{ts,js}"] }',
    "/p/inner/superstep.json": "",
  });
  expect(settings.level("unknown-key", "/p/a/b.ts")).toBe("off");
  expect(settings.level("unknown-key", "/p/inner/b.ts")).toBeUndefined();
  expect(["/p/gen/a.js", "/p/a/gen/a.js"].map((file) => settings.excludes(file))).toEqual([true, false]);
  expect(settings.faults()).toEqual([]);
});

test.each([
  ['{ "rules": { "unknown-key" } }', "}", "This is not valid JSON: colon expected."],
  ["[]", "[]", "superstep.json must be an object."],
  ['{ "rules": { "unknown-keys": "off" } }', '"unknown-keys"', 'There is no rule "unknown-keys".'],
  ['{ "rules": { "unknown-key": "warn" } }', '"warn"', "must be one of error, warning, info, hint, off."],
  ['{ "exclude": "legacy" }', '"legacy"', '"exclude" must be a list'],
  ['{ "exclude": ["!a"] }', '"!a"', 'with no "!" before it'],
  ['{ "exclude": [""] }', '""', "must be a pattern"],
])("%s is a fault at %s", (text, marked, message) => {
  const settings = settingsOf({ "/superstep.json": text });
  settings.excludes("/a.ts");
  expect(settings.faults().map(({ span, message }) => [text.slice(span.start, span.end), message])).toEqual([
    [marked, expect.stringContaining(message)],
  ]);
});

test("nesting past the parser's depth is a fault", () => {
  const settings = settingsOf({ "/superstep.json": "[".repeat(100_000) });
  settings.excludes("/a.ts");
  expect(settings.faults()).toMatchObject([{ message: "This is not valid JSON: it is nested too deeply." }]);
});
