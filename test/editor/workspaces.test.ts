// Workspaces other than one trusted folder.
import path from "node:path";
import { expect, test } from "vitest";
import { writeVsix } from "../../scripts/vsix";
import { exampleFiles } from "../support/examples";
import { need } from "../support/needs";
import { makeProject } from "../support/project";
import { findCodeServer, openEditor } from "./support/code-server";
import { Workbench } from "./support/workbench";

// It takes an editor of its own.
test.runIf(process.env.SUPERSTEP_SLOW_TESTS)(
  "an untrusted workspace of two folders is checked, and debugging asks for trust",
  { timeout: 400_000 },
  async (context) => {
    await need(context, findCodeServer);
    const examples = exampleFiles();
    const folder = makeProject({
      "both.code-workspace": JSON.stringify({ folders: [{ path: "shop front" }, { path: "旅" }] }),
      "package.json": examples["package.json"]!,
      "shop front/prices.ts": examples["reducers/faulty.ts"]!,
      "旅/trip.ts": examples["lists/faulty.ts"]!,
    });
    const editor = await openEditor(path.join(folder, "both.code-workspace"), {
      vsix: await writeVsix(makeProject({}, null)),
      untrusted: true,
      settings: { "security.workspace.trust.startupPrompt": "never" },
    });
    context.onTestFinished(editor.close);
    const { page } = editor;
    const workbench = new Workbench(page);
    context.onTestFailed(() => workbench.screenshot("failed workspaces"));

    await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
    await workbench.open("trip.ts");
    await workbench.command("Problems: Focus on Problems View");
    await workbench.row("problems", "overwritten-list").waitFor();
    await workbench.row("problems", "missing-reducer").waitFor();

    await workbench.lens("Debug Graph").click();
    const dialog = page.getByRole("dialog").filter({ hasText: /trust/i });
    await dialog.waitFor();
    expect(await page.locator(".debug-toolbar").isVisible()).toBe(false);
    await workbench.screenshot("trust");
    await dialog.getByRole("button", { name: /^Trust/ }).click();
    await workbench.row("variables", /city.*Lisbon/).waitFor();
  },
);
