import fs from "node:fs/promises";
import path from "node:path";
import { dist, root } from "../bundle";

/** The probe needs only the standard library, so it ships as it is written. */
export async function build(): Promise<void> {
  await fs.cp(path.join(root, "src/runtime/python"), path.join(dist, "python"), {
    recursive: true,
    filter: (source) => path.basename(source) !== "__pycache__",
  });
}
