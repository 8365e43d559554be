import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    scratch: string;
  }
}

/** One folder for the whole run, outside the checkout so that its settings and ignore files do not apply. */
export default function setup(project: TestProject) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "superstep-test-"));
  project.provide("scratch", scratch);
  return () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
