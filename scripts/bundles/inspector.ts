import { bundle } from "../bundle";

export async function build(): Promise<void> {
  await bundle("src/inspector/page/main.tsx", "inspector/page.js", {
    platform: "browser",
    target: "chrome120",
    mainFields: ["browser", "module", "main"],
    minify: true,
    loader: { ".ttf": "file" },
    assetNames: "[name]",
  });
}
