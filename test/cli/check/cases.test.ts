import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { superstep } from "../../support/project";

/**
 * Model-labelled, and checked against real runs. `may` lists rules that are neither required nor false alarms.
 * `understood` asks for graphs with no unknown part, and `most` limits the findings that are more than hints.
 */
type Expected = Record<string, { must: string[]; may: string[]; understood?: boolean; most?: number }>;
type Graph = { file: string; unknown: unknown[] };
type Finding = { rule: string; severity: string; file: string };

const fixtures = path.join(__dirname, "fixtures");

test.each(fs.readdirSync(fixtures))(
  "every fault in the %s programs is found, with no false alarm",
  async (language) => {
    const cwd = path.join(fixtures, language);
    const expected: Expected = JSON.parse(fs.readFileSync(path.join(cwd, "expected.json"), "utf8"));
    const { stdout, stderr } = await superstep(["check", "--format", "json"], { cwd });
    const { findings, graphs }: { findings: Finding[]; graphs: Graph[] } = JSON.parse(stdout);

    const mistakes = Object.entries(expected).flatMap(([name, { must, may, understood, most = Infinity }]) => {
      const here = findings.filter(({ file }) => file.startsWith(`${name}/`));
      const alarms = here.filter(({ severity }) => severity === "error" || severity === "warning");
      const own = graphs.filter(({ file }) => file.startsWith(`${name}/`));
      const isUnderstood = own.length > 0 && own.every(({ unknown }) => unknown.length === 0);
      return [
        ...(understood && !isUnderstood ? [`${name}: not understood`] : []),
        ...(here.filter(({ severity }) => severity !== "hint").length > most ? [`${name}: too many findings`] : []),
        ...must
          .filter((rule) => !here.some((finding) => finding.rule === rule))
          .map((rule) => `${name}: missed ${rule}`),
        ...alarms.filter(({ rule }) => ![...must, ...may].includes(rule)).map(({ rule }) => `${name}: false ${rule}`),
      ];
    });
    expect({ mistakes, stderr }).toEqual({ mistakes: [], stderr: "" });
  },
);
