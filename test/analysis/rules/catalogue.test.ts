// The parts of these files that list the rules are derived from the catalogue. Run this test with `-u` to write them.
import fs from "node:fs";
import path from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { RULES } from "../../../src/analysis/rules/catalogue";
import { LEVELS } from "../../../src/analysis/workspace/settings";
import { root } from "../../support/project";

async function expectUpToDate(name: string, update: (text: string) => string): Promise<void> {
  const filepath = path.join(root, name);
  const options = { ...(await resolveConfig(filepath)), filepath };
  await expect(await format(update(fs.readFileSync(filepath, "utf8")), options)).toMatchFileSnapshot(filepath);
}

test("the schema of superstep.json has every rule and severity", () =>
  expectUpToDate("schemas/superstep.schema.json", (text) => {
    const schema = JSON.parse(text);
    schema.definitions.level.enum = LEVELS;
    schema.properties.rules.properties = Object.fromEntries(
      RULES.map(({ id, summary }) => [id, { description: summary, allOf: [{ $ref: "#/definitions/level" }] }]),
    );
    return JSON.stringify(schema, null, 2);
  }));

test("the index of the rules lists every rule", () =>
  expectUpToDate("docs/rules/README.md", (text) => {
    const rows = RULES.map(({ id, severity, otherSeverity, summary }) => {
      return `| [${id}](${id}.md) | ${severity}${otherSeverity ? `; ${otherSeverity}` : ""} | ${summary} |\n`;
    });
    return text.replace(/(^\| \[.*\n)+/m, () => rows.join(""));
  }));
