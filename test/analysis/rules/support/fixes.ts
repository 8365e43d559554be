import { describe, expect, test } from "vitest";
import type { Language } from "../../../../src/analysis/model/graph";
import type { RuleId } from "../../../../src/analysis/rules/catalogue";
import { applyFix, check, dedent, MAIN } from "./check";
import { RUNNERS } from "./run";

interface FixCase {
  /** What the first fix changes is marked as `⟦before→after⟧`. */
  program: string;
  /** The output of the fixed program on real LangGraph. */
  prints: string;
  /** Left out for a guess. A safe fix is also preferred. */
  kind?: "safe" | "preferred";
}

export function testFixes(language: Language, rule: RuleId, cases: Record<string, FixCase>): void {
  const file = MAIN[language];
  describe(rule, () => {
    test.each(Object.entries(cases))("%s", async (_name, { program, prints, kind }) => {
      const [before, after] = ["$1", "$2"].map((side) => dedent(program).replace(/⟦(.*?)→(.*?)⟧/gs, side)) as [
        string,
        string,
      ];
      for (const newline of ["\n", "\r\n"]) {
        const files = { [file]: before.replaceAll("\n", newline) };
        const fix = (await check(files)).find((finding) => finding.rule === rule)?.fixes[0];
        expect([fix!.preferred, fix!.isSafe()]).toEqual([kind !== undefined, kind === "safe"]);
        expect(applyFix(files, fix!)[file]).toBe(after.replaceAll("\n", newline));
      }
      const left = await check({ [file]: after });
      expect(left.filter((finding) => finding.rule === rule || !["info", "hint"].includes(finding.severity))).toEqual(
        [],
      );
      expect(await RUNNERS[language](after)).toEqual({ output: prints });
    });
  });
}
