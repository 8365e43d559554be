import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { GraphPreview } from "../../src/analysis/ide/preview-model";
import { PreviewSubject } from "../../src/inspector/host/preview";
import { makeProject, root, superstep } from "../support/project";
import { button, labelsOf, PATIENCE, seriousViolations, textOf, usePage } from "./support/harness";

const inspection = usePage();

async function read(example: string): Promise<GraphPreview> {
  const cwd = makeProject({ "main.ts": fs.readFileSync(path.join(root, "examples", example)) }, null);
  return JSON.parse((await superstep(["graph", "--format", "json"], { cwd })).stdout).graphs[0];
}

test("a preview draws the source with its channels and findings, and follows edits", async () => {
  const { page } = inspection();
  let graph: GraphPreview | null = null;
  const subject = new PreviewSubject(async () => graph);
  const edit = (next: typeof graph) => ((graph = next), subject.update());
  await inspection().load(subject, { width: 400, theme: "light" });
  await edit(null);
  await textOf(page.getByRole("alert")).toMatch(/^No graph to draw Open a file/);

  await edit(await read("customer-service/faulty.ts"));
  const edges = page.locator(".edges .edge");
  const findings = page.getByRole("region", { name: "Findings" });
  await labelsOf(edges).toEqual(
    expect.arrayContaining(["goto from classify to refund", "edge from classify to general"]),
  );
  await textOf(findings).toContain("both write answer in superstep 2");
  await textOf(page.getByRole("row", { name: "answer" })).toBe("answer none refund, general");
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, "Go to refund").click();
  await expect.poll(() => inspection().sources, PATIENCE).toMatchObject([{ file: "main.ts", line: 16 }]);

  await edit(null);
  await textOf(page.locator("main > .note")).toContain("drawn as it last was");
  await labelsOf(edges).toContain("edge from classify to general");

  await edit(await read("customer-service/mended.ts"));
  await textOf(findings).toBe("FINDINGS None.");
  await labelsOf(edges).not.toContain("edge from classify to general");
  expect(await page.locator(".note").count()).toBe(0);
});
