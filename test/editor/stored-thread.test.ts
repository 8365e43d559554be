import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeVsix } from "../../scripts/vsix";
import { makeStoredProject } from "../launch/stored/support/projects";
import { need } from "../support/needs";
import { makeProject, run } from "../support/project";
import { findCodeServer, openEditor } from "./support/code-server";
import { Workbench } from "./support/workbench";

test("a database's context menu leads to a failed thread, which runs on", { timeout: 600_000 }, async (context) => {
  await need(context, findCodeServer);
  const { cwd, writer } = await makeStoredProject("javascript");
  expect(await run(process.execPath, [writer, "threads.db"], { cwd })).toMatchObject({ status: 0 });
  fs.writeFileSync(path.join(cwd, "ran.txt"), "");
  const editor = await openEditor(cwd, { vsix: await writeVsix(makeProject({}, null)) });
  context.onTestFinished(editor.close);
  const { page } = editor;
  const workbench = new Workbench(page);
  context.onTestFailed(() => workbench.screenshot("failed stored thread"));

  await workbench.open("app.mjs");
  await workbench.lens("Debug Graph").first().waitFor();
  await page.getByRole("treeitem", { name: "threads.db" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Open Stored Thread…" }).hover();
  await page.keyboard.press("Enter");
  await page.getByPlaceholder("Search by id, status or date").waitFor();
  await workbench.screenshot("stored threads");
  await workbench.pick("subfail", "error");

  await workbench.row("variables", /mode.*subfail/).waitFor();
  await page.getByRole("button", { name: /^Continue \(F5/ }).click();
  const frame = workbench.row("stack", /review/);
  await frame.hover();
  await workbench.screenshot("stored thread");
  await frame.getByRole("button", { name: "Restart Frame" }).click();
  await workbench.webview
    .getByText(/resumed/)
    .first()
    .waitFor();
  await workbench.screenshot("stored thread restarted");
  await page.getByRole("button", { name: /^Continue \(F5/ }).click();
  await expect
    .poll(() => fs.readFileSync(path.join(cwd, "ran.txt"), "utf8"), { timeout: 60_000 })
    .toBe("review\nfinish\n");
});
