import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { name, version } from "../package.json";
import { root } from "./bundle";

/** Packs the built extension, and gives the file's path. */
export async function writeVsix(folder: string = root): Promise<string> {
  const packagePath = path.join(folder, `${name}-${version}.vsix`);
  await createVSIX({
    cwd: root,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    // The page of an extension shows no local picture and follows no local link, and the README has both.
    readmePath: "media/extension-page.md",
  });
  return packagePath;
}
