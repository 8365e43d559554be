import { type Browser, chromium } from "playwright-core";
import which from "which";
import { Unavailable } from "./needs";

export function findChromium(): string {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!found) throw new Unavailable("Chromium is not on PATH. Install it, or set CHROMIUM to a browser's path.");
  return found;
}

/** A headless browser that can reach only loopback. */
export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}
