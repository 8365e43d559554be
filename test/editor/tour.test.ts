// The packaged extension, used as a person would use it.
import { afterAll, afterEach, expect, test as base } from "vitest";
import { writeVsix } from "../../scripts/vsix";
import { need } from "../support/needs";
import { makeProject } from "../support/project";
import { type Editor, findCodeServer, openEditor } from "./support/code-server";
import { exampleFiles } from "./support/examples";
import { Workbench } from "./support/workbench";

let editor: Promise<Editor> | undefined;

async function openPackaged(): Promise<Editor> {
  await findCodeServer();
  const vsix = await writeVsix(makeProject({}, null));
  return openEditor(makeProject(exampleFiles()), { vsix, settings: { "workbench.colorTheme": "Default Dark Modern" } });
}

const test = base.extend<{ workbench: Workbench }>({
  workbench: async ({ skip }, use) => {
    const { page } = await need({ skip }, () => (editor ??= openPackaged()));
    await use(new Workbench(page));
  },
});

afterEach(async ({ task }) => {
  if (task.result?.state === "fail") await new Workbench((await editor!).page).screenshot(`failed ${task.name}`);
});
afterAll(() =>
  editor?.then(
    ({ close }) => close(),
    () => {},
  ),
);

test("squiggle, F5, step, inspector and quick fix", { timeout: 400_000 }, async ({ workbench }) => {
  const { page, webview } = workbench;
  await workbench.open("customer-service/faulty.ts");
  await page.locator(".squiggly-warning").first().waitFor({ state: "attached" });
  await page.locator(".codelens-decoration", { hasText: /Debug\sGraph/ }).waitFor();
  await page.keyboard.press("Control+Shift+M");
  await workbench.row("problems", /both write `answer` in superstep 2/).waitFor();
  await workbench.screenshot("findings");

  await workbench.line("function refund").click();
  await page.keyboard.press("F5");
  await workbench.row("variables", /question/).waitFor();
  await page.keyboard.press("F10");
  await workbench.row("variables", /log.*→.*topic: refund/).waitFor();
  await webview.getByRole("option", { name: /^Step 1/, selected: true }).waitFor();
  expect(await webview.getByRole("region", { name: "Channel log" }).innerText()).toMatch(
    /ticket opened[^]*classify[^]*topic: refund/,
  );
  await workbench.screenshot("step");

  await page.keyboard.press("F10");
  await webview.getByRole("option", { name: /^Step 2/, selected: true }).waitFor();
  const clash = await webview.getByRole("region", { name: "Channel answer" }).innerText();
  expect(clash).toMatch(/Have you tried our FAQ\?[^]*Your refund is on its way\./);
  await page.locator(".exception-widget").waitFor();
  await workbench.screenshot("clash");
  await page.keyboard.press("Shift+F5");
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });

  await webview.getByRole("button", { name: "Go to general" }).first().click();
  await page.locator(".statusbar-item", { hasText: /^Ln 20,/ }).waitFor();

  await workbench.quickFix(/goto-with-static-edge/, /Remove/);
  await expect.poll(() => workbench.line('.addEdge("classify", "general")').count()).toBe(0);
  await page.locator(".squiggly-warning").first().waitFor({ state: "detached" });
});
