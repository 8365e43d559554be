// Runs the suite in ./host inside the extension host of real VS Code.
import fs from "node:fs";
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
  return downloadAndUnzipVSCode({ cachePath: path.join(root, ".cache/vscode") }).catch(codeServerExecutable);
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
  const status = await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: root,
    extensionTestsPath,
    launchArgs: [folder],
  });
  expect(status).toBe(0);
});
