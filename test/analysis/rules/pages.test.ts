import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import type { Language } from "../../../src/analysis/model/graph";
import { RULE_IDS } from "../../../src/analysis/rules/catalogue";
import { root } from "../../support/project";
import { check, MAIN } from "./support/check";
import { RUNNERS } from "./support/run";

const TAGS: Record<Language, string> = { javascript: "ts", python: "python" };

/** The mistakes that exist in one language only. */
const ONLY_IN: Record<string, Language> = {
  "missing-ends": "javascript",
  "async-mismatch": "python",
  "invalid-signature": "python",
};

function page(name: string): string {
  return fs.readFileSync(path.join(root, "docs/rules", `${name}.md`), "utf8");
}

/** Runs an example, whose last line says what it prints, or how the error that it throws begins. */
async function expectStatedResult(example: string, language: Language): Promise<void> {
  const [, verb, stated] = /(Prints|Throws) (.*)\n$/.exec(example)!;
  const { output, error } = await RUNNERS[language](example);
  if (verb === "Throws") expect(error).toContain(stated);
  else expect({ output, error }).toEqual({ output: stated });
}

describe.each(Object.keys(RUNNERS) as Language[])("the examples in %s", (language) => {
  test.each(RULE_IDS.filter((rule) => (ONLY_IN[rule] ?? language) === language))("%s", async (rule) => {
    const examples = page(rule).matchAll(new RegExp(`\`\`\`${TAGS[language]}\n(.*?)\`\`\`(?:\n\n> ([^\n]*))?`, "gs"));
    const [[, wrong, message], [, right]] = [...examples] as [RegExpExecArray, RegExpExecArray];

    expect(await check({ [MAIN[language]]: wrong! })).toMatchObject([{ rule, message }]);
    await expectStatedResult(wrong!, language);
    expect(await check({ [MAIN[language]]: right! })).toEqual([]);
    await expectStatedResult(right!, language);
  });
});
