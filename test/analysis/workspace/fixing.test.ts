import { expect, test } from "vitest";
import type { Finding, TextEdit } from "../../../src/analysis/model/finding";
import { applyFixes } from "../../../src/analysis/workspace/fixing";
import { type Report, Workspace } from "../../../src/analysis/workspace/workspace";
import { disk } from "../../../src/disk/storage";

const file = "/a.ts";
const edit = (start: number, end: number, text: string): TextEdit => ({ span: { file, start, end }, text });

/** Real rules have no faulty fixes, so here each `bad…` word is a finding whose fix the test chooses. */
async function fixed(
  text: string,
  fix: (word: string, start: number) => TextEdit[],
  { safe = true, unsafe = false } = {},
) {
  class Words extends Workspace {
    override async check(): Promise<Report> {
      const words = [...this.texts.readFile(file)!.matchAll(/bad\w/g)];
      const findings = words.map(({ 0: word, index }): Finding => {
        const fixes = [{ title: word, preferred: true, isSafe: () => safe, edits: () => fix(word, index) }];
        return {
          rule: "unknown-key",
          severity: "error",
          message: word,
          span: edit(index, index, "").span,
          related: [],
          fixes,
        };
      });
      return { ...(await super.check()), findings };
    }
  }
  const workspace = new Words(disk);
  workspace.setText(file, text);
  const { texts, count } = await applyFixes(workspace, { unsafe, mayChange: () => true });
  return [texts.get(file), count];
}

test("an import that several fixes share is added once, with the file's line ending", async () => {
  const fix = (_word: string, start: number) => [edit(0, 0, 'import "x";\n'), edit(start, start + 3, "ok")];
  expect(await fixed("f(badA,\r\nbadB);", fix)).toEqual(['import "x";\r\nf(okA,\r\nokB);', 2]);
});

test("fixes that touch are made one after the other", async () => {
  const fix = (word: string, start: number) => [edit(0, 0, `${word[3]};`), edit(start, start + 3, "ok")];
  expect(await fixed("f(badA, badB);", fix)).toEqual(["B;A;f(okA, okB);", 2]);
});

test("a fix that breaks the syntax or throws is dropped, and the others are made", async () => {
  const fix = (word: string, start: number) => {
    if (word === "badC") throw new Error("no");
    return [edit(start, start + 3, word === "badA" ? "{(" : "ok")];
  };
  expect(await fixed("f(badA, badB, badC);", fix)).toEqual(["f(badA, okB, badC);", 1]);
});

test("a fix that does not clear its finding is not kept", async () => {
  expect(await fixed("badA;", () => [edit(0, 0, "again;")])).toEqual([undefined, 0]);
});

test("a fix that is not safe is applied only on request", async () => {
  expect(await fixed("badA;", () => [edit(0, 3, "ok")], { safe: false })).toEqual([undefined, 0]);
  expect(await fixed("badA;", () => [edit(0, 3, "ok")], { safe: false, unsafe: true })).toEqual(["okA;", 1]);
});

test("a fix that would undo an earlier one is not made", async () => {
  expect(await fixed("badA;", (word) => [edit(0, 4, word === "badA" ? "badB" : "badA")])).toEqual(["badB;", 1]);
});
