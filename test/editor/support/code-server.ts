// Real VS Code with no desktop: code-server on loopback, shown in headless Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import which from "which";
import { cached, execute } from "../../../scripts/environments";
import { findChromium, launchBrowser } from "../../support/browser";
import { Unavailable } from "../../support/needs";

// Pinned, because the extension-host suite reports through two hooks that are workbench internals.
const PACKAGE = "code-server=4.114.0";
const TIMEOUT = 90_000;

const QUIET_PROFILE = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.enableExperiments": false,
  "workbench.reduceMotion": "on",
  // The workbench moves the focus on its own clock, which would close the palette.
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "typescript.disableAutomaticTypeAcquisition": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "typescript.tsserver.useSyntaxServer": "always",
  "search.followSymlinks": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  // A hover under the resting mouse would cover what is clicked next.
  "editor.hover.enabled": "off",
  "workbench.hover.delay": 1_000_000,
  "terminal.integrated.gpuAcceleration": "off",
};

/** The Node and the entry file that run code-server: CODE_SERVER's, or conda-forge's, installed on first use. */
export async function findCodeServer(): Promise<[node: string, entry: string]> {
  findChromium();
  if (process.env.CODE_SERVER) return [process.execPath, path.resolve(process.env.CODE_SERVER)];
  const folder = await cached("code-server", PACKAGE, async (folder) => {
    const micromamba = await which("micromamba", { nothrow: true });
    if (!micromamba) {
      throw new Unavailable("code-server is missing. Install micromamba, or set CODE_SERVER to its out/node/entry.js.");
    }
    await execute(micromamba, ["create", "-y", "-q", "-p", path.join(folder, "env"), "-c", "conda-forge", PACKAGE]);
  });
  // Its own launcher splits arguments at spaces, and takes whichever Node is on PATH.
  return [path.join(folder, "env/bin/node"), path.join(folder, "env/share/code-server/out/node/entry.js")];
}

export interface EditorOptions {
  vsix?: string;
  settings?: object;
  /** Start in Restricted Mode. */
  untrusted?: boolean;
  /** Paths for the workbench, such as `extensionDevelopmentPath`. */
  payload?: Record<string, string>;
  beforeLoad?: (page: Page) => Promise<unknown>;
}

export interface Editor {
  page: Page;
  close(): Promise<void>;
}

export async function openEditor(workspace: string, options: EditorOptions = {}): Promise<Editor> {
  const [node, entry] = await findCodeServer();
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-editor-"));
  fs.mkdirSync(path.join(home, "data/User"), { recursive: true });
  fs.writeFileSync(
    path.join(home, "data/User/settings.json"),
    JSON.stringify({ ...QUIET_PROFILE, ...options.settings }),
  );
  fs.writeFileSync(path.join(home, "config.yaml"), "auth: none\n");
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}",
    XDG_DATA_HOME: home,
    PORT: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const profile = [
    entry,
    `--config=${home}/config.yaml`,
    `--user-data-dir=${home}/data`,
    `--extensions-dir=${home}/ext`,
  ];
  if (options.vsix) await execute(node, [...profile, "--install-extension", options.vsix], { env });

  const flags = ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  if (!options.untrusted) flags.push("--disable-workspace-trust");
  const server = spawn(node, [...profile, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  const killServer = () => server.exitCode ?? process.kill(-server.pid!, "SIGKILL");
  process.once("exit", killServer);
  const browser = await launchBrowser();
  const close = async () => {
    await browser.close();
    process.off("exit", killServer);
    killServer();
    await exited;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    const host = await new Promise<string>((resolve, reject) => {
      let log = "";
      const read = (chunk: Buffer) => {
        const listening = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec((log += chunk));
        if (listening) resolve(listening[1]!);
      };
      server.stdout.on("data", read);
      server.stderr.on("data", read);
      exited.then(() => reject(new Error(`code-server ended:\n${log}`)), reject);
    });
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
    page.setDefaultTimeout(TIMEOUT);
    await options.beforeLoad?.(page);
    const url = new URL(`http://${host}/`);
    url.searchParams.set(workspace.endsWith(".code-workspace") ? "workspace" : "folder", workspace);
    const remote = ([key, file]: [string, string]) => [key, `vscode-remote://${host}${pathToFileURL(file).pathname}`];
    if (options.payload) url.searchParams.set("payload", JSON.stringify(Object.entries(options.payload).map(remote)));
    await page.goto(url.href);
    await page.locator(".monaco-workbench .part.statusbar").waitFor();
    return { page, close };
  } catch (error) {
    await close();
    throw error;
  }
}
