// The real page and the real host, joined as the editor joins them.
import path from "node:path";
import type { Browser, Page } from "playwright-core";
import { type Editor, Host, type Subject } from "../../../src/inspector/host/host";
import { pageHtml } from "../../../src/inspector/host/html";
import type { HostMessage, PageMessage } from "../../../src/inspector/messages";
import type { SourcePosition } from "../../../src/runtime/protocol";
import themes from "./themes.json";

export type Theme = keyof typeof themes;
export const THEMES = Object.keys(themes) as Theme[];

const ORIGIN = "http://127.0.0.1";
const assets = path.resolve(__dirname, "../../../dist/inspector");

/** What the editor would have done, and everything that crossed between host and page. */
export class Inspection implements Editor {
  readonly sources: SourcePosition[] = [];
  readonly sent: HostMessage[] = [];
  /** Uncaught errors, and whatever the content policy refused. */
  readonly errors: string[] = [];
  readonly requested: string[] = [];
  readonly host: Host;
  private readonly stops = new Set<string>();

  constructor(
    readonly page: Page,
    subject: Subject,
  ) {
    this.host = new Host((message) => this.post(message), this, subject);
  }

  goToSource(position: SourcePosition): void {
    this.sources.push(position);
  }

  toggleBreakpoint(node: string): void {
    if (!this.stops.delete(node)) this.stops.add(node);
  }

  breakpoints(): string[] {
    return [...this.stops];
  }

  /** Shows `subject` in a page that has kept nothing of the one before. */
  async load(subject: Subject, { width = 520, height = 800, theme = "dark" as Theme } = {}): Promise<void> {
    this.host.dispose();
    this.host.show(subject);
    for (const log of [this.sources, this.sent, this.requested]) log.length = 0;
    this.stops.clear();
    await this.page.setViewportSize({ width, height });
    await this.page.goto(ORIGIN);
    await this.setTheme(theme);
  }

  /** The variables are those of VS Code's default themes. */
  async setTheme(theme: Theme): Promise<void> {
    await this.page.evaluate(
      ([name, variables]) => {
        document.documentElement.removeAttribute("style");
        for (const [key, value] of Object.entries(variables)) document.documentElement.style.setProperty(key, value);
        document.body.className = name.startsWith("high-contrast") ? "vscode-high-contrast" : `vscode-${name}`;
      },
      [theme, themes[theme]] as const,
    );
  }

  private post(message: HostMessage): void {
    this.sent.push(message);
    // The page may have been left since.
    this.page.evaluate((text) => postMessage(JSON.parse(text)), JSON.stringify(message)).catch(() => undefined);
  }
}

export async function openInspector(browser: Browser): Promise<Inspection> {
  const page = await browser.newPage();
  const inspection = new Inspection(page, {
    view: () => ({ kind: "notice", severity: "info", title: "", advice: [] }),
  });
  page.on("pageerror", (error) => inspection.errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && inspection.errors.push(message.text()));
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    inspection.requested.push(pathname);
    if (pathname === "/") return route.fulfill({ contentType: "text/html", body: pageHtml(ORIGIN, ORIGIN) });
    return route.fulfill({ path: path.join(assets, path.basename(pathname)) });
  });
  await page.exposeFunction("toHost", (text: string) => void inspection.host.receive(JSON.parse(text) as PageMessage));
  await page.addInitScript("acquireVsCodeApi = () => ({ postMessage: (message) => toHost(JSON.stringify(message)) })");
  return inspection;
}
