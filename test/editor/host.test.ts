// Runs the suite in ./host inside the extension host of real VS Code.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { downloadAndUnzipVSCode, runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { need } from "../support/needs";
import { makeProject, root } from "../support/project";
import { makeProjectWithoutTsx } from "../support/tracing";
import { findCodeServer } from "./support/code-server";
import { exampleFiles, linkVirtualEnvironment } from "../support/examples";

async function codeServerExecutable(): Promise<string> {
  await findCodeServer();
  const script = path.join(__dirname, "support/run-suite.ts");
  const launcher = `#!/bin/sh\ncd "${root}" && exec "${process.execPath}" --import tsx "${script}" "$@"\n`;
  const executable = path.join(makeProject({ code: launcher }, null), "code");
  fs.chmodSync(executable, 0o755);
  return executable;
}

function findEditor(): Promise<string> {
  const hasDesktop = process.platform !== "linux" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (!hasDesktop) return codeServerExecutable();
  const desktop = downloadAndUnzipVSCode({ cachePath: path.join(root, ".cache/vscode") });
  // In CI, a pass in code-server must not be taken for one on the desktop.
  return process.env.SUPERSTEP_TESTS_IN_CI ? desktop : desktop.catch(codeServerExecutable);
}

test("the extension-host suite passes", { timeout: 1_200_000 }, async (context) => {
  const vscodeExecutablePath = await need(context, findEditor);
  const extensionTestsPath = path.join(root, ".cache/host-suite.js");
  await build({
    entryPoints: [path.join(__dirname, "host/index.ts")],
    outfile: extensionTestsPath,
    bundle: true,
    platform: "node",
    packages: "external",
  });
  const folder = makeProjectWithoutTsx(exampleFiles());
  await linkVirtualEnvironment(folder);
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), "code-"));
  context.onTestFinished(() => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const status = await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: root,
    extensionTestsPath,
    // The default profile is in the checkout, whose path can be too long for a socket on macOS.
    launchArgs: [folder, `--user-data-dir=${profile}`],
  });
  expect(status).toBe(0);
});
